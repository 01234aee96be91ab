import time

from tests.support.process import bot_process, until


async def test_a_booking_is_sent_unasked_and_once_though_the_bot_is_killed_over_it(world, me, server, tmp_path):
    async def kill_after_upload(request):
        answer = await server.forward(request)
        if request.method == "PUT":
            first.kill()
        return answer

    def says(words):
        return lambda: any(words in message for message in world.telegram.messages)

    world.telegram.now, world.telegram.per_second = time.time, None
    world.configure(SYNC_SECONDS=3600)
    async with bot_process(world.settings, tmp_path, tmp_path / "log") as first:
        me.write(server.command())
        await until(says("Connected"))
        server.before = kill_after_upload
        me.write("/book tomorrow at 9 Barber")
        await until(lambda: first.returncode)
    server.before = None
    async with bot_process(world.settings, tmp_path, tmp_path / "log"):
        await until(says("Synced with Family"))
    await world.start()
    assert len(server.writes) == 1
    assert await server.starts() == await me.starts()
