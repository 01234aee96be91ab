/** Offers the browser's time zone to someone who has none yet. */

const zones = document.querySelector("[name=timezone]");
const own = Intl.DateTimeFormat().resolvedOptions().timeZone;

if (zones instanceof HTMLSelectElement && !zones.value && [...zones.options].some((option) => option.value === own)) {
  zones.value = own;
}

export {};
