"""Figures for lesson 15: dropout and ensembles."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from course_utils.explorer import dropdown, explore, list_slider, picture, slider, toggle
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import (
    FAINT,
    GREY,
    INK,
    L2,
    METHOD,
    TRAINING,
    TRUTH,
    UNREGULARIZED,
    VALIDATION,
)
from course_utils.figures import marks
from course_utils.models.problem import Array

SOURCES = {"bootstrap samples": "bootstrap", "a data set each": "fresh", "the same rows": "same"}


def one_and_many(x: Array, y: Array, grid: Array, f: Array, single: Array, members: Array) -> None:
    """The target `f`, a `single` fit to (x, y), and `members` (n, points), all along `grid`."""

    @picture
    def one_and_many(fig: Figure) -> str:
        left, right = fig.subplots(1, 2, sharey=True)
        _curve_axes(left, grid, f, "One fit chases the noise…")
        _curve_axes(right, grid, f, f"…{len(members)} fits, averaged, chase it less")
        right.set_ylabel("")
        for ax in (left, right):
            ax.plot(x, y, **{**TRAINING.point, "markersize": 8})
        left.plot(grid, single, color=UNREGULARIZED.color)
        marks.key(left, {"one fit": UNREGULARIZED.color, "target": TRUTH.color})
        _members(right, grid, members)
        marks.key(right, {"each fit": UNREGULARIZED.color, "their average": METHOD.color})
        alone, each, together = (
            np.mean((fit - f) ** 2) for fit in (single, members, members.mean(axis=0))
        )
        return (
            f"Mean squared distance from the target: {alone:.2f} for the one fit, "
            f"{each:.2f} for a typical fit on the right, and {together:.2f} for their average."
        )


def growing_committee(
    errors: Mapping[tuple[str, str], Array],
    v_and_c: Callable[[Array], tuple[float, float]],
    committee_error: Callable[..., Array],
    grid: Array,
    f: Array,
) -> None:
    """`errors[learner, source]` is (repeats, members, points): each fit less the target `f`."""
    sizes = np.arange(1, next(iter(errors.values())).shape[1] + 1)
    moments = {name: v_and_c(e) for name, e in errors.items()}
    measured = {
        name: np.mean(e.cumsum(axis=1) ** 2, axis=(0, 2)) / sizes**2 for name, e in errors.items()
    }
    shown = {name: e[0] + f for name, e in errors.items()}
    top = 1.3 * max(v for v, _ in moments.values())

    @explore(
        n=slider(1, len(sizes), step=1, start=min(10, len(sizes)), label="members n"),
        source=dropdown(SOURCES, label="trained on"),
        learner=dropdown(list(dict.fromkeys(name for name, _ in errors)), label="learner"),
        presets={
            "identical members": {"n": len(sizes), "source": "the same rows"},
            "a data set each": {"n": len(sizes), "source": "a data set each"},
            "bagged lines": {"n": len(sizes), "learner": "straight line"},
        },
    )
    def growing_committee(fig: Figure, source: str, learner: str) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.1, 1))
        _curve_axes(left, grid, f, "The members and their average")
        marks.key(left, {"members": UNREGULARIZED.color, "average": METHOD.color})

        v, c = moments[learner, source]
        alone, curve = moments[learner, "same"][0], measured[learner, source]
        right.set(title="Only the shared error stays", ylim=(0, top))
        right.set(xlim=(0, sizes[-1] + 1), xlabel="members n", ylabel="mean squared error")
        right.axhspan(0, c, color=FAINT, alpha=0.4, linewidth=0, label="shared error c")
        right.axhline(alone, **UNREGULARIZED.line, linewidth=1.8, label="one plain fit")
        right.plot(sizes, committee_error(v, c, sizes), color=METHOD.color, label="formula")
        right.plot(sizes, curve, "o", color=INK, markersize=3, label="simulated")
        right.legend(loc="upper right", ncols=2, borderaxespad=0, columnspacing=1)

        def frame(n: int) -> str:
            _members(left, grid, shown[learner, source][:n])
            right.plot(n, curve[n - 1], **{**METHOD.point, "markersize": 14})
            return (
                f"Here v = {v:.3f} and c = {c:.3f}. At n = {n} the formula gives "
                f"{committee_error(v, c, n):.3f} and the simulation {curve[n - 1]:.3f}. "
                f"One plain fit to all the rows has {alone:.3f}."
            )

        return frame


def thinned_networks(mask: Callable[[tuple[int, ...], float, np.random.Generator], Array]) -> None:
    """`mask(shape, p, rng)` gives the factors that multiply a layer's values."""
    inputs, hidden, outputs = (
        np.column_stack([np.full(units, depth), np.linspace(reach, -reach, units)])
        for depth, (units, reach) in enumerate([(4, 0.6), (10, 1), (3, 0.5)])
    )
    into, out_of = _wires(inputs, hidden).swapaxes(0, 1), _wires(hidden, outputs)
    # Each hidden unit's part, hⱼwⱼ, of a sum that is 1 when nothing is dropped.
    parts = np.random.default_rng(0).dirichlet(np.full(len(hidden), 3))
    draws, edges = 4000, np.linspace(-0.05, 3.05, 32)

    @explore(
        p=slider(0, 0.8, step=0.025, start=0.4, label="p"),
        example=slider(1, 20, step=1, start=1, label="example"),
        dropped=dropdown(["units", "weights"], label="drop"),
        scaled=toggle(start=True, label="scale the survivors"),
        presets={
            "heavy dropout": {"p": 0.75},
            "scaling forgotten": {"p": 0.75, "scaled": False},
            "drop weights": {"dropped": "weights"},
        },
    )
    def thinned_networks(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.1, 1))
        left.set(title="Each example meets its own network", xlim=(-0.25, 2.3), ylim=(-1.1, 1.1))
        left.set_xticks(range(3), ["inputs", "hidden units", "outputs"])
        left.set_yticks([])
        left.tick_params(length=0)
        left.spines[:].set_visible(False)
        marks.label(left, outputs[0], "z", offset=(14, 0), fontsize=16, weight="bold")

        right.set(title="Scaling keeps the mean of z in place", xlim=(-0.1, 3.1), ylim=(0, 1.4))
        right.set(xlabel="z ÷ its value with no mask", ylabel="how often", yticks=[])
        right.set_xticks(range(4), ["0", "1", "2", "3+"])
        right.axvline(1, **TRUTH.line, linewidth=1.5)
        names = {"no mask": TRUTH.color, "mean over masks": METHOD.color, "▼ this example": GREY}
        marks.key(right, names, "upper right")

        def frame(p: float, example: int, dropped: str, scaled: bool) -> str:
            def factors(shape: tuple[int, ...], seed: int) -> Array:
                drawn = mask(shape, p, np.random.default_rng(seed))
                return drawn if scaled else np.sign(drawn)

            own = factors((len(hidden), 1 if dropped == "units" else len(outputs)), example)
            on_wires = np.broadcast_to(own, out_of.shape[:2])
            alive = own[:, 0] != 0 if dropped == "units" else np.full(len(hidden), True)
            marks.lines(left, into[alive].reshape(-1, 2, 2), color=FAINT, linewidth=0.9)
            widths = np.abs(on_wires[on_wires != 0])
            marks.lines(left, out_of[on_wires != 0], color=METHOD.color, linewidths=widths)
            units = np.vstack([inputs, hidden[alive], outputs])
            left.plot(*units.T, "o", color="white", mec=INK, mew=1.8, markersize=16, zorder=3)
            left.plot(*hidden[~alive].T, "x", color=GREY, mew=2, markersize=10)

            z = factors((draws, len(hidden)), 0) @ parts
            counts = np.histogram(z.clip(0, 3), edges)[0]
            heights = np.r_[0, (counts / counts.max()).repeat(2), 0]
            marks.area(right, np.column_stack([edges.repeat(2), heights]), METHOD.color, 0.25)
            right.plot([z.mean()] * 2, [0, 1.05], color=METHOD.color, linewidth=3.5)
            right.plot(min(own[:, 0] @ parts, 3), 0.04, "v", color=GREY, markersize=13)
            return (
                f"Example {example} loses {np.sum(own == 0)} of {own.size} {dropped}. "
                f"Over {draws:,} masks, z averages {z.mean():.2f} times its unmasked value, "
                f"with a standard deviation of {z.std():.2f}."
            )

        return frame


def errors_over_p(rates: Array, noisy: Array, clean: Array) -> None:
    """`noisy` and `clean` are (splits, rates, 2): training and test error. `rates` start at 0."""
    control = list_slider(rates, start=min(0.5, rates[-1]), label="p")
    panels = {"Wrong labels: dropout rescues": noisy, "Clean labels: little to gain": clean}
    top = 1.1 * np.nanmax([noisy, clean])

    @explore(p=control, presets={"learned by heart": {"p": 0}, "too little left": {"p": rates[-1]}})
    def errors_over_p(fig: Figure) -> DrawFrame:
        axes = fig.subplots(1, 2, sharey=True)
        for ax, (title, errors) in zip(axes, panels.items(), strict=True):
            ax.set(title=title, xlabel="dropout rate p", ylim=(-0.012, top))
            for column, role in enumerate((TRAINING, VALIDATION)):
                ax.plot(rates, errors[..., column].T, color=role.color, linewidth=0.9, alpha=0.45)
                ax.plot(rates, errors[..., column].mean(axis=0), **role.line, linewidth=3.2)
            ax.axhline(errors[:, 0, 1].mean(), **UNREGULARIZED.line, linewidth=1.6)
        _percent_axis(axes[0], "labels missed")
        names = {"test": VALIDATION, "test, no dropout": UNREGULARIZED, "training": TRAINING}
        marks.key(axes[1], {name: role.color for name, role in names.items()})

        def frame(p: float) -> str:
            stop, phrases = control.values.index(p), []
            for ax, errors in zip(axes, panels.values(), strict=True):
                plain, now = errors[:, 0, 1], errors[:, stop, 1]
                marks.cursor(ax, p)
                ax.plot(p, now.mean(), **VALIDATION.point)
                phrases.append(
                    f"from {_mean_error(plain)} to {_mean_error(now)}, "
                    f"and is lower in {np.sum(now < plain)} of {len(now)} splits"
                )
            return f"With wrong labels, test error goes {phrases[0]}. With clean, {phrases[1]}."

        return frame


def five_ways(errors: Array) -> None:
    """Test `errors` (splits, 5): plain, restarts, bagging, dropout and weight decay."""
    arms = {
        "one plain\nnetwork": UNREGULARIZED,
        "committee,\nsame rows": METHOD,
        "committee,\nbagged": METHOD,
        "one network,\ndropout": METHOD,
        "one network,\nweight decay": L2,
    }

    @picture
    def five_ways(fig: Figure) -> str:
        ax = fig.subplots()
        ax.set(title="With wrong labels, one regularized network beats a small committee")
        ax.set(xlim=(-0.4, len(arms) - 0.5), ylim=(0, 1.12 * np.nanmax(errors)))
        ax.set_xticks(range(len(arms)), list(arms))
        _percent_axis(ax, "test error")
        ax.plot(errors.T, color=FAINT, linewidth=1)
        for place, (role, column) in enumerate(zip(arms.values(), errors.T, strict=True)):
            ax.plot(np.full(len(column), place), column, "o", color=role.color, alpha=0.6, mew=0)
            mean = column.mean()
            ax.plot([place - 0.14, place + 0.14], [mean, mean], color=role.color, linewidth=4)
            at = (place + 0.14, mean)
            marks.label(ax, at, _mean_error(column), role.color, (6, 0), True, weight="bold")
        means = ", ".join(map(_mean_error, errors.T))
        return f"Each grey line is one of {len(errors)} splits. The means, from the left: {means}."


def _curve_axes(ax: Axes, grid: Array, f: Array, title: str) -> None:
    ax.set(title=title, xlim=grid[[0, -1]], ylim=(-2.1, 2.3), xlabel="x", ylabel="y")
    ax.set(xticks=[-1, 0, 1], yticks=range(-2, 3))
    ax.plot(grid, f, **TRUTH.line, linewidth=1.8)


def _members(ax: Axes, grid: Array, members: Array) -> None:
    curves = np.stack(np.broadcast_arrays(grid, members), axis=-1)
    opacity = min(0.6, 1.3 / np.sqrt(len(members)))
    marks.lines(ax, curves, color=UNREGULARIZED.color, linewidth=0.7, alpha=opacity, zorder=1)
    ax.plot(grid, members.mean(axis=0), color=METHOD.color, linewidth=3)


def _wires(starts: Array, ends: Array) -> Array:
    """The segment from each start to each end: (starts, ends, 2, 2)."""
    return np.stack(np.broadcast_arrays(starts[:, None], ends), axis=2)


def _mean_error(errors: Array) -> str:
    return "“diverged”" if np.isnan(errors).any() else f"{errors.mean():.0%}"


def _percent_axis(ax: Axes, name: str) -> None:
    ax.set_ylabel(name)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(axis="y", nbins=5, steps=[1, 5, 10])
