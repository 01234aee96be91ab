/** Inside Telegram: signing in with the launch data, and following Telegram's theme and back button. */

/**
 * What this uses of Telegram's script.
 * @typedef {object} WebApp
 * @property {string} colorScheme
 * @property {{show(): void, hide(): void, onClick(listener: () => void): void}} BackButton
 * @property {(event: string, listener: () => void) => void} onEvent
 * @property {(colour: string) => void} setHeaderColor
 * @property {() => void} [disableVerticalSwipes]
 * @property {() => void} expand
 * @property {() => void} ready
 */

const telegram = /** @type {{Telegram?: {WebApp: WebApp}}} */ (/** @type {unknown} */ (window)).Telegram?.WebApp;
const launch = document.querySelector("#launch");
const data = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData");

if (telegram) {
  const followTheme = () => {
    document.documentElement.dataset.telegram = telegram.colorScheme;
  };
  followTheme();
  telegram.onEvent("themeChanged", followTheme);
  telegram.setHeaderColor("secondary_bg_color");
  telegram.disableVerticalSwipes?.(); // They would close the app in the middle of a drag.
  telegram.BackButton.onClick(() => document.getElementById("back")?.click());
  if (document.getElementById("back")) telegram.BackButton.show();
  else telegram.BackButton.hide();
  telegram.expand();
  telegram.ready();
}

if (launch instanceof HTMLFormElement && data) {
  launch.querySelector("[name=data]")?.setAttribute("value", data);
  launch.hidden = true;
  history.replaceState(null, "", location.pathname + location.search);
  launch.submit();
}
