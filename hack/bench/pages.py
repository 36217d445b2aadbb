"""This module measures the web UI in Chromium: how soon large pages and changes show, and what open pages cost."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from statistics import median

from playwright.async_api import Browser, Page, async_playwright
from prometheus_client.parser import text_string_to_metric_families

from hack.bench import nodes
from hack.bench.probe import command
from hack.bench.rows import Figures
from hack.bench.space import BUSYBOX, SETTLE_SECONDS, Space, beside, fan_out, fresh, routes
from reeve.api import names
from reeve.api.data import Object
from reeve.api.kubernetes.kinds import Kind
from reeve.api.kubernetes.meta import Meta
from reeve.client.connection import Client

READINGS, RUNS, OPEN_PAGES, ABREAST = 5, 2000, 50, 20
# Resolves in the frame after the one in which the element has come or gone, so that drawing is counted.
DRAWN = """([selector, wanted]) => new Promise(resolve => (function look() {
  requestAnimationFrame(!!document.querySelector(selector) === wanted ? resolve : look) })())"""


def _then_asking(spec: Object) -> Object:
    """Return the spec with a last step that waits for a person, so that the run stays open to changes."""
    needs = [step["name"] for step in spec["steps"][-ABREAST:]]
    return spec | {"steps": [*spec["steps"], {"name": "ask", "needs": needs, "approval": {"users": ["nobody"]}}]}


def _grid(count: int) -> Object:
    def step(n: int) -> Object:
        needs = [f"s{earlier}" for earlier in {n - ABREAST, n - n % ABREAST - 1} if earlier >= 0]
        return {"name": f"s{n}", "run": BUSYBOX, "needs": needs, "input": {"from": "<% workflow.name %>"}}

    return {"steps": [*map(step, range(count))]}


async def _fill(space: Space) -> None:
    for number in range(RUNS - 3):
        await space.create(Kind.WORKFLOW, f"small-{number}", spec=routes(1))
    async with beside(nodes.play(space)):
        for name, spec in (("steps", _grid(499)), ("items", fan_out(10_000))):
            await space.create(Kind.WORKFLOW, name, spec=_then_asking(spec))
            async with aclosing(space.changes(Kind.WORKFLOW, fieldSelector=f"metadata.name={name}")) as states:
                await anext(state async for state in states if state["status"].get("phase") == "Waiting")
    await asyncio.sleep(3 * SETTLE_SECONDS)


@asynccontextmanager
async def _ui(space: Space) -> AsyncIterator[tuple[str, int]]:
    """Run `reeve ui` for the length of the block, and give its address and process ID."""
    words = ("reeve", "ui", "--no-browser", "-n", space.name)
    process = await asyncio.create_subprocess_exec(*words, stdout=asyncio.subprocess.PIPE)
    assert process.stdout
    try:
        yield (await process.stdout.readline()).decode().strip(), process.pid
    finally:
        process.terminate()
        await process.wait()


async def _opened(browser: Browser, url: str, path: str, selector: str) -> tuple[Page, float]:
    """Open the path with an empty browser cache. Return the page, and the seconds until the element was drawn."""
    page, began = await browser.new_page(), time.monotonic()
    await page.goto(url.replace("/?", f"{path}{'&' if '?' in path else '?'}"))
    await page.evaluate(DRAWN, [selector, True])
    return page, time.monotonic() - began


async def _until_drawn(page: Page, change: Callable[[], Awaitable[object]], selector: str, wanted: bool) -> float:
    await asyncio.sleep(SETTLE_SECONDS)
    await change()
    began = time.monotonic()
    await page.evaluate(DRAWN, [selector, wanted])
    return time.monotonic() - began


async def _change_of_run(space: Space, page: Page, name: str) -> float:
    meta, times = Meta.parse(await space.client.get(Kind.WORKFLOW, space.name, name)), []
    for suspend in (True, False) * 3:

        async def change(suspend: bool = suspend) -> None:
            await space.client.patch(Kind.WORKFLOW, meta, {"spec": {"suspend": suspend}})

        times.append(await _until_drawn(page, change, "#control-resume-", suspend))
    return median(times)


async def _change_of_list(space: Space, page: Page) -> float:
    times = []
    for number in range(READINGS):

        async def change(name: str = f"new-{number}") -> None:
            await space.create(Kind.WORKFLOW, name, spec=routes(1))

        times.append(await _until_drawn(page, change, f"[href$='/new-{number}']", True))
    return median(times)


async def _watches() -> float:
    """Return how many watches of Reeve's kinds and of pods the API server has open, and followed logs too."""
    families = text_string_to_metric_families(await command("kubectl", "get", "--raw", "/metrics"))
    samples = next(family.samples for family in families if family.name == "apiserver_longrunning_requests")
    return sum(one.value for one in samples if one.labels["group"] == names.GROUP or one.labels["resource"] == "pods")


async def _measure(space: Space, browser: Browser) -> Figures:
    run = f"/ns/{space.name}/runs"
    views = {
        "runs page": ("/", "#runs"),
        "steps page": (f"{run}/steps", "#node-s498"),
        "steps timeline": (f"{run}/steps?tab=timeline", "#timeline"),
        "items page": (f"{run}/items", "#node-each"),
        "items list": (f"{run}/items/steps/each", "#tasks"),
    }
    without, began = await _watches(), time.monotonic()
    async with _ui(space) as (url, pid):
        page, _ = await _opened(browser, url, *views["items page"])
        figures = {"first page": time.monotonic() - began, "one page watches": await _watches() - without}
        figures["items change"] = await _change_of_run(space, page, "items")
        await page.close()
        for name, view in views.items():
            times = []
            for _ in range(READINGS):
                await asyncio.sleep(SETTLE_SECONDS)  # or the server would reuse its last result
                page, seconds = await _opened(browser, url, *view)
                times.append(seconds)
                if len(times) == READINGS and name in ("runs page", "steps page"):
                    changing = (
                        _change_of_list(space, page) if name == "runs page" else _change_of_run(space, page, "steps")
                    )
                    figures[name.replace("page", "change")] = await changing
                await page.close()
            figures[name] = median(times)
        for number in range(OPEN_PAGES):
            await _opened(browser, url, *(views["runs page"] if number % 2 else (f"{run}/small-{number}", "#graph")))
        await asyncio.sleep(SETTLE_SECONDS)
        peak = await command("awk", "/VmHWM/ {print $2}", f"/proc/{pid}/status")
        return figures | {"many pages watches": await _watches() - without, "ui memory": int(peak) / 1024}


async def pages(client: Client) -> Figures:
    """Measure the UI on a namespace with 2,000 runs, of which one has 500 steps and one has 10,000 items."""
    async with fresh(client, can_delete=False) as space, async_playwright() as playwright:
        await _fill(space)
        async with await playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
            return await _measure(space, browser)
