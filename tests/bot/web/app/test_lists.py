from tests.support.world import GROUP


def titles(app):
    return [each.text for each in app.page.select("#undated .title")]


async def test_two_members_share_a_list(world, me, visit):
    await world.person(me.id, chat=GROUP).says("/todo shopping list: bread")
    await world.person(world.friend.id, chat=GROUP).says("/list")
    mine, theirs = [await (await (await visit(each)).open("lists")).follow("shopping") for each in (me, world.friend)]
    await mine.press("Add", words="milk, eggs")
    await (await theirs.open(theirs.url)).press("Done: milk")
    assert titles(await mine.open(mine.url)) == ["bread", "eggs"]
    assert "milk Person12" in mine.text_of("#done")
    await mine.press("Open again: milk")
    await (await mine.follow("eggs")).press("Save", people=[2])
    assert "eggs Person12" in mine.text_of("#undated")


async def test_the_order_holds_in_the_chat_and_an_important_place_makes_important(me, app):
    for title in "one", "two", "three":
        await me.says(f"/todo {title} thing")
    await app.open("lists")
    await app.press("arrow keys: three", before=2)
    await app.press("arrow keys: one", before="")
    await app.press("Add", words="new thing")
    assert titles(app) == ["three thing", "two thing", "one thing", "new thing"]
    listed = (await me.says("/todo")).text
    assert listed.index("three") < listed.index("two") < listed.index("one")
    await (await app.follow("two thing")).press("Save", priority=1)
    await app.press("arrow keys: new", before=2)
    assert titles(app) == ["new thing", "two thing", "three thing", "one thing"]
    assert titles(await app.press("Undo")) == ["two thing", "three thing", "one thing", "new thing"]


async def test_a_todo_gets_a_date_and_loses_it(world, me, app):
    await me.says("/todo fix the bike")
    await (await app.open("items/1")).press("Save", date="2027-03-03", time="10:00")
    assert "fix the bike" in await world.at("2027-03-03 10:00")
    await (await app.open("items/1")).press("Save", date="", time="")
    assert titles(await app.open("lists")) == ["fix the bike"]
