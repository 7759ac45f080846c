"""Key press to new picture, for every slider and two peers: `python -m benchmarks.sliders`.

All run in one real JupyterLab and one Chromium, through a proxy that is first instant and then
100 ms slow. Each pass starts with empty caches, and visits no stop twice.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.peers import PEERS
from tools import lab, lessons
from tools.proxy import Link

PRESSES, KEY_HELD_MS, PAUSE_MS, POINTING_MS = 5, 80, 100, 1500
LESSONS_BETWEEN_PEERS = 6
LOCAL, DISTANT = "local", "100 ms away"
ROUND_TRIPS = {LOCAL: 0, DISTANT: 0.1}
TARGETS = {LOCAL: (10, 2), DISTANT: (25, 10)}  # times `interact`'s speed: median, slowest
OURS, NOTHING_AHEAD = "ours", "ours, nothing ahead"
PASSES = [(NOTHING_AHEAD, LOCAL), (OURS, LOCAL), (OURS, DISTANT)]

# The clock stops at the first animation frame after the new picture has been decoded.
START_CLOCK = """node => {
    window.elapsed = new Promise((resolve, reject) => {
        setTimeout(reject, 30000, "No new picture came.");
        let pressed;
        const once = {capture: true, once: true};
        document.addEventListener("keydown", event => { pressed = event.timeStamp; }, once);
        const stop = () => requestAnimationFrame(() => resolve(performance.now() - pressed));
        // `interact` loads an <img>. We and ipympl draw on a canvas.
        node.addEventListener("load", event => event.target.decode().then(stop), once);
        const {prototype} = CanvasRenderingContext2D;
        window.drawImage ??= prototype.drawImage;
        prototype.drawImage = function (...given) {
            drawImage.apply(this, given);
            if (pressed && node.contains(this.canvas)) stop();
        };
    });
}"""

START_AFRESH = """
from course_utils.explorer import ahead, display
ahead.Sender.real_ask = getattr(ahead.Sender, "real_ask", ahead.Sender.ask)
ahead.Sender.ask = ahead.Sender.real_ask if {fetch_ahead} else lambda *_: None
for shown in display._shown:
    if shown.panel:
        shown.panel.reset.click()
        shown.explorer.frame.cache_clear()
"""
NEW_VIEWS = """() => {
    for (const {model: {outputs}} of jupyterapp.shell.currentWidget.content.widgets) {
        outputs?.fromJSON(outputs.toJSON());
    }
}"""


@dataclass(frozen=True)
class Walk:
    name: str
    steps: list[float]  # in milliseconds
    bytes_sent: int  # from the pointer's arrival to the last step


def walk(name: str, output: Locator, handle: Locator, link: Link, pointing_ms: int) -> Walk:
    """Point at a slider, then step from where it stands towards its farther end."""
    here, last = (float(handle.get_attribute(f"aria-value{end}") or 0) for end in ("now", "max"))
    key, room = ("ArrowRight", last - here) if last >= 2 * here else ("ArrowLeft", here)
    before, steps = link.bytes_down, []
    handle.hover(force=True)
    handle.focus()
    output.page.wait_for_timeout(pointing_ms)
    for _ in range(min(PRESSES, round(room))):
        output.evaluate(START_CLOCK)
        # Held as a finger would hold it, so that the driver is not competing for the cores.
        output.page.keyboard.press(key, delay=KEY_HELD_MS)
        steps.append(output.page.evaluate("() => window.elapsed"))
        output.page.wait_for_timeout(PAUSE_MS)
    return Walk(name, steps, link.bytes_down - before)


def walk_lesson(page: Page, lesson: str, link: Link, fetch_ahead: bool) -> list[Walk]:
    page.mouse.move(0, 0)
    lab.execute(page, START_AFRESH.format(fetch_ahead=fetch_ahead))
    page.evaluate(NEW_VIEWS)
    return [
        walk(
            f"{lesson}, explorer {number}, {slider.locator('.widget-label').inner_text()}",
            explorer,
            slider.get_by_role("slider"),
            link,
            POINTING_MS if fetch_ahead else PAUSE_MS,
        )
        for number, explorer in enumerate(lab.explorers(page), start=1)
        for slider in explorer.locator(".widget-slider").all()
    ]


def measure(prefixes: list[str], density: float) -> dict[tuple[str, str], list[Walk]]:
    walks = defaultdict(list)
    with lab.serve() as near, lab.from_afar(near) as (server, link), lab.chromium() as browser:
        for number, path in enumerate(lessons.find(prefixes)):
            # The peers are timed all through the run, so that they meet the same machine.
            for peer, cell in PEERS.items() if number % LESSONS_BETWEEN_PEERS == 0 else ():
                name = server.write(f"{peer}.ipynb", cell)
                with lab.notebook_page(browser, server, name, density) as page:
                    lab.command(page, "notebook:run-all-cells")
                    output = page.locator(".jp-Cell-outputArea")
                    output.locator("img, canvas").first.wait_for()
                    output.evaluate("node => node.scrollIntoView({block: 'center'})")
                    for place, link.round_trip in ROUND_TRIPS.items():
                        handle = output.get_by_role("slider")
                        walks[peer, place].append(walk(peer, output, handle, link, POINTING_MS))
                    link.round_trip = 0
            with lab.notebook_page(browser, server, path.name, density) as page:
                lab.command(page, "notebook:run-all-cells")
                for way, place in PASSES:
                    link.round_trip = ROUND_TRIPS[place]
                    walks[way, place] += walk_lesson(page, path.stem, link, way == OURS)
                link.round_trip = 0
            print(path.stem, "timed", file=sys.stderr)
        if b"rate exceeded" in server.log.read_bytes():
            sys.exit("Jupyter's output rate limit was hit.")
    return walks


def report(walks: dict[tuple[str, str], list[Walk]]) -> list[str]:
    """Print the tables, and return the targets that were missed."""
    print(f"{'':60}", *(f"{way}, {place};" for way, place in PASSES))
    for same in zip(*(walks[each] for each in PASSES), strict=True):
        print(f"{same[0].name:60}", *(f"{median(each.steps):5.0f} ms" for each in same))

    times = {key: [median(each.steps) for each in walks[key]] for key in walks}
    missed = []
    for (way, place), found in sorted(walks.items(), key=lambda item: item[0][::-1]):
        peer = median(times["interact", place])
        typical, slowest = median(times[way, place]), max(times[way, place])
        high = np.percentile([step for each in found for step in each.steps], 95)
        sent = [each.bytes_sent / 1e6 for each in found]
        print(
            f"{place:12} {way:20} {len(found):3} walks: median {typical:4.0f} ms "
            f"({peer / typical:4.1f}×), 95th percentile of steps {high:4.0f} ms, "
            f"slowest {slowest:4.0f} ms ({peer / slowest:4.1f}×), "
            f"{median(sent):.2f} MB sent ({max(sent):.2f} at most)"
        )
        at_median, at_slowest = TARGETS[place]
        if way == OURS and peer < max(at_median * typical, at_slowest * slowest):
            missed.append(f"{place}: short of {at_median}× (median) or {at_slowest}× (slowest).")
    if median(times[OURS, LOCAL]) > median(times[NOTHING_AHEAD, LOCAL]):
        missed.append("Fetching ahead makes a local slider slower.")
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="such as 04; default: all")
    parser.add_argument("--density", type=float, default=1, help="the screen's pixel ratio")
    options = parser.parse_args()
    sys.exit("\n".join(report(measure(options.lessons, options.density))) or None)
