"""Figures for lesson 05: L1 and sparsity."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from course_utils.explorer import (
    dropdown,
    explore,
    list_slider,
    log_slider,
    picture,
    progress,
    slider,
)
from course_utils.explorer.scene import DrawFrame
from course_utils.explorer.style import FAINT, GREY, INK, L1, L2, TRUTH, UNREGULARIZED, WASH, Role
from course_utils.explorer.text import number
from course_utils.figures import marks
from course_utils.models.problem import Array

Formula = Callable[..., Array]

DIAMOND = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
CORNERS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
L1_POINT = {**L1.point, "markersize": 9}
RING: dict[str, Any] = {"color": INK, "marker": "o", "mfc": "none", "ms": 17, "mew": 1.4, "ls": ""}


def two_prescriptions(X: Array, y: Array, w_l2: Array, w_l1: Array, names: Sequence[str]) -> None:
    """Ridge and lasso weights for the same centred X and y."""

    @picture
    def two_prescriptions(fig: Figure) -> str:
        reports = []
        panels = zip(fig.subplots(1, 2), ("Σ wᵢ²", "Σ |wᵢ|"), (L2, L1), (w_l2, w_l1), strict=True)
        for ax, charge, role, w in panels:
            used = np.count_nonzero(w)
            ax.set(title=f"Charge for {charge}: {used} measurements", xlabel="weight")
            ax.set(xlim=(-14, 29), ylim=(len(w) - 0.4, -0.6))
            ax.set_yticks(range(len(w)), names, fontsize=12)
            ax.axvline(0, color=GREY, linewidth=1)
            ax.barh(range(len(w)), w, height=0.68, color=role.color)
            for row, weight in enumerate(w):
                if weight == 0:
                    marks.label(ax, (0, row), "exactly 0", GREY, (6, 0), style="italic")
                else:
                    text, side = number(round(weight, 1)), 4 * np.sign(weight)
                    marks.label(ax, (weight, row), text, role.color, (side, 0), weight="bold")
            reports.append(f"{1 - np.var(y - X @ w) / y.var():.0%} with {used}")
        return "Share of the variance in y explained: {} measurements, {}.".format(*reports)


def spring_and_friction(soft_threshold: Formula) -> None:
    """`soft_threshold(w, threshold)` gives the L1 answer for one weight."""
    reach = np.linspace(-3.3, 3.3, 331)
    ends = reach[[0, -1]]

    @explore(
        w_star=slider(-3, 3, step=0.1, start=0.8, label="w*"),
        alpha=slider(0.05, 2, step=0.05, start=1.2, label="α"),
        lam=log_slider(0.4, 4, stops=31, start=1, label="curvature λ"),
        presets={
            "small weight": {"w_star": 0.8, "alpha": 1},
            "large weight": {"w_star": 3, "alpha": 1},
            "flat loss": {"w_star": 2, "alpha": 1, "lam": 0.4},
        },
    )
    def spring_and_friction(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        left.set(title="The weight rests where the pulls cross", xlabel="weight w", ylabel="pull")
        right.set(title="L2 scales; L1 subtracts, and stops at 0")
        right.set(xlabel="unpenalized weight w*", ylabel="penalized weight w̃")
        for ax in (left, right):
            ax.set(xlim=ends, ylim=ends)
            ax.axhline(0, color=FAINT, linewidth=1, zorder=0)
            ax.axvline(0, color=FAINT, linewidth=1, zorder=0)
        right.plot(ends, ends, **UNREGULARIZED.line, linewidth=1.6)
        roles = {"the data alone": UNREGULARIZED, "L2, a spring": L2, "L1, friction": L1}
        _key_below(fig, {name: role.line for name, role in roles.items()})

        def frame(w_star: float, alpha: float, lam: float) -> str:
            threshold, kept = alpha / lam, lam / (lam + alpha)
            # Rounded, or w* = α/λ could miss the threshold by one bit.
            w_l1, w_l2 = round(float(soft_threshold(w_star, threshold)), 12), kept * w_star
            step = [(ends[0], -alpha), (0, -alpha), (0, alpha), (ends[1], alpha)]
            marks.lines(left, [np.column_stack([ends, alpha * ends])], **L2.line)
            marks.lines(left, [step], **L1.line, linewidth=3.2)
            marks.lines(left, [np.c_[ends, lam * (w_star - ends)]], **UNREGULARIZED.line)
            left.plot(w_star, 0, **UNREGULARIZED.point)
            left.plot(w_l2, lam * (w_star - w_l2), **L2.point)
            left.plot(w_l1, lam * (w_star - w_l1), **L1_POINT)

            marks.area(right, CORNERS * (threshold, 4), L1.color, opacity=0.1)
            marks.cursor(right, w_star)
            marks.lines(right, [np.c_[ends, kept * ends]], **L2.line)
            curve = np.c_[reach, soft_threshold(reach, threshold)]
            marks.lines(right, [curve], **L1.line, linewidth=3.2)
            right.plot(w_star, w_l2, **L2.point)
            right.plot(w_star, w_l1, **L1_POINT)
            return (
                f"At w = 0 the data pull with strength {number(abs(lam * w_star))}, and friction "
                f"holds up to {number(alpha)}. L1 gives {_weight(w_l1)}; L2 gives {_weight(w_l2)}."
            )

        return frame


def diamond_and_circle(diagonal_lasso: Formula) -> None:
    """The ring is `diagonal_lasso(H, w_star, alpha)`; the filled marks are the true minima."""

    @explore(
        alpha=slider(0.05, 2, step=0.05, start=0.9, label="α"),
        w1=slider(0, 3, step=0.1, start=2.4, label="w₁*"),
        w2=slider(-1.8, 1.8, step=0.1, start=0.7, label="w₂*"),
        correlation=dropdown([0, 0.4, 0.8], label="correlation"),
        presets={
            "off the corner": {"w2": 1.6},
            "wide bands": {"alpha": 1.8, "w2": 1.6},
            "formula fails": {"correlation": 0.8},
        },
    )
    def diamond_and_circle(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        left.set_title("L1: any w* in the shade gives a zero")
        right.set_title("L2: only a w* on a dotted line does")
        for ax in (left, right):
            marks.weight_plane(ax, (-2.6, 4.2), (-2.3, 2.3))
            ax.axhline(0, color=FAINT, linewidth=0.8, zorder=0)
            ax.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
        points = {"w*": UNREGULARIZED.point, "w̃ with L1": L1_POINT, "the formula": RING}
        _key_below(fig, {**points, "w̃ with L2": L2.point})

        def frame(alpha: float, w1: float, w2: float, correlation: float) -> str:
            H, w_star = np.array([[1, correlation], [correlation, 1]]), np.array([w1, w2])
            shrink = np.linalg.solve(H + alpha * np.eye(2), H)
            w_l1, w_l2 = _lasso_in_the_plane(H, w_star, alpha), (shrink @ w_star).round(12)
            guess = diagonal_lasso(H, w_star, alpha)

            for band in _bands_of_zeros(H, alpha):
                marks.area(left, band, L1.color, opacity=0.13)
            zero_lines = [np.outer([-9, 9], q / np.linalg.norm(q)) for q in np.linalg.inv(shrink).T]
            marks.lines(right, zero_lines, color=L2.color, linewidth=1.6, linestyle=":")
            _touching(left, H, w_star, w_l1, np.abs(w_l1).sum() * DIAMOND, L1)
            _touching(right, H, w_star, w_l2, np.linalg.norm(w_l2) * marks.UNIT_CIRCLE, L2)
            left.plot(*guess, **RING, zorder=5)

            agrees = np.allclose(guess, w_l1)
            return (
                f"L1 gives {_pair(w_l1)}, and L2 gives {_pair(w_l2)}. The formula "
                f"{'agrees with L1' if agrees else f'wrongly gives {_pair(guess)}'}."
            )

        return frame


def landing_on_zero(
    descend: Formula, subgradient_step: Formula, proximal_step: Formula, answer: Array
) -> None:
    """`descend(step, epsilon, tau)` gives the (τ + 1, d) weights of a run towards `answer`."""
    control, tau = log_slider(0.04, 0.24, stops=31, start=0.15, label="ε"), 100
    runs = {
        epsilon: [descend(step, epsilon, tau) for step in (subgradient_step, proximal_step)]
        for epsilon in control.values
    }
    doomed = answer == 0

    @explore(epsilon=control)
    def landing_on_zero(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, sharey=True)
        left.set(title="Subgradient steps jump over zero", ylim=(-4.5, 8.5))
        left.set_ylabel(f"the {doomed.sum()} weights that belong at 0")
        right.set(title="Proximal steps land on it, and stay")
        for ax in (left, right):
            ax.set(xlim=(0, tau), xlabel="steps τ")
            ax.axhline(0, color=INK, linewidth=1, zorder=0)

        def frame(epsilon: float) -> str:
            for ax, run in zip((left, right), runs[epsilon], strict=True):
                weights = run[:, doomed].T
                *others, tallest = (
                    np.c_[np.arange(tau + 1), weights[i]] for i in np.argsort(weights.max(axis=1))
                )
                marks.lines(ax, others, color=GREY, alpha=0.4, linewidth=1)
                ax.plot(*tallest.T, ".-", color=L1.color, linewidth=1.5, markersize=6)
            jumping, landed = runs[epsilon]
            return (
                f"After {tau} subgradient steps, {np.sum(jumping[-1] == 0)} weights are exactly "
                f"zero, and these still stray by up to {np.abs(jumping[-20:, doomed]).max():.2f}. "
                f"After {tau} proximal steps, {np.sum(landed[-1] == 0)} are exactly zero."
            )

        return frame


def selection_path(path_at: Formula, gradient_at: Formula, names: Sequence[str]) -> None:
    """`path_at(alphas)` gives (n, d) lasso weights, and `gradient_at(w)` gives ∇J."""
    # Two extra stops part features that enter almost together.
    stops = [*log_slider(0.01, 100, stops=49).values[5:-3], 0.25, 44]
    control = list_slider(sorted(stops), start=10, label="α")
    alphas, places = np.array(control.values), np.arange(len(names))
    path = path_at(alphas)
    pulls = np.array([-gradient_at(w) for w in path]) / alphas[:, None]

    @explore(
        alpha=control,
        presets={
            "bmi enters": {"alpha": 44},
            "s4 enters": {"alpha": 0.83},
            "s3 drops out": {"alpha": 0.1},
        },
    )
    def selection_path(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2, width_ratios=(1.3, 1))
        marks.log_axis(left, ticks=[0.1, 1, 10])
        left.set(xlim=(0.006, 70), ylim=(-38, 42), xlabel="penalty strength α", ylabel="weight")
        left.plot(alphas, path, color=GREY, linewidth=1.1)
        marks.name_curves(left, alphas[0], 0.017, path[0], names, gap=4.8)

        right.set(title="In use only when the pull is ±α", xlabel="the data's pull, −∂J/∂wᵢ")
        right.set(xlim=(-1.2, 1.2), ylim=(places[-1] + 0.7, -0.7))
        right.set_xticks([-1, 0, 1], ["−α", "0", "+α"], fontsize=13)
        right.set_yticks(places, names)
        right.axvspan(-1, 1, color=WASH, zorder=0)
        right.vlines([-1, 1], -1, len(names), color=INK, linewidth=1.5)

        def frame(alpha: float) -> str:
            stop = control.values.index(alpha)
            w, used = path[stop], path[stop] != 0
            marks.cursor(left, alpha)
            marks.lines(left, [np.c_[alphas, curve] for curve in path.T[used]], color=L1.color)
            left.plot(np.full(used.sum(), alpha), w[used], **{**L1_POINT, "markersize": 7})
            bars = [[(0, i), (pull, i)] for i, pull in enumerate(pulls[stop])]
            marks.lines(right, bars, colors=np.where(used, L1.color, "#A8A8A8"), linewidth=15)
            left.set_title(f"{used.sum()} of {len(names)} features in use")
            chosen = ", ".join(np.array(names)[used]) or "none"
            return f"Non-zero weights: {used.sum()} of {len(names)} ({chosen})."

        return frame


def sparse_or_dense(results: Mapping[int, Sequence[tuple[Array, Array, Array]]]) -> None:
    """For each count of relevant features, runs of (true w, the L1 and L2 fits, their errors)."""
    counts = list(results)
    errors = np.array([[run[2] for run in runs] for runs in results.values()])

    @explore(
        relevant=list_slider(counts, start=3, label="features that matter"),
        presets={"the lines cross": {"relevant": 20}, "all 40 matter": {"relevant": 40}},
    )
    def sparse_or_dense(fig: Figure) -> DrawFrame:
        panels = fig.subplot_mosaic("AC;BC", width_ratios=(1.1, 1))
        strips, right = (panels["A"], panels["B"]), panels["C"]
        places = np.arange(1, len(results[counts[0]][0][0]) + 1)
        strips[0].set(title="One run: the fits against the truth", xticks=[])
        strips[1].set(xlabel="feature")
        marks.log_axis(right, ticks=[1, 2, 5, 10, 20, 40])
        right.set(title="L1 wins if few matter, L2 if many do", ylim=(0.9, 1.03 * errors.max()))
        right.set(xlabel="features that matter", ylabel="test error (mean squared)")
        right.axhline(1, **TRUTH.line, linewidth=1.2)
        marks.label(right, (counts[-1], 1), "noise alone", offset=(-1, 3))
        for arm, (ax, name, role) in enumerate(zip(strips, ("L1", "L2"), (L1, L2), strict=True)):
            ax.set(xlim=(0, places[-1] + 1), ylim=(-0.6, 2.15), ylabel="weight")
            ax.axhline(0, color=FAINT, linewidth=1, zorder=0)
            marks.key(ax, {"truth": INK, name: role.color}, "upper right")
            across = np.repeat(counts, errors.shape[1]) * (0.96, 1.04)[arm]
            each_run = errors[..., arm].ravel()
            right.plot(across, each_run, role.marker, color=role.color, ms=4, alpha=0.4, mew=0)
            right.plot(counts, errors[..., arm].mean(axis=1), **role.line, linewidth=3.2)
            first = (1.4, errors[:2, :, arm].mean())
            marks.label(right, first, name, role.color, (0, 6), weight="bold", fontsize=14)

        def frame(relevant: int) -> str:
            truth, fits, _ = results[relevant][0]
            outline = np.c_[(places[:, None] + [-0.5, 0.5]).ravel(), np.repeat(truth, 2)]
            for ax, role, w in zip(strips, (L1, L2), fits, strict=True):
                stems = [[(i, 0), (i, weight)] for i, weight in zip(places, w, strict=True)]
                marks.lines(ax, stems, color=role.color, linewidth=4.5)
                marks.lines(ax, [outline], color=INK, linewidth=1.3)
            marks.cursor(right, relevant)
            l1, l2 = errors[counts.index(relevant)].T
            return (
                f"With {relevant} of {len(truth)} true weights non-zero, mean test error is "
                f"{l1.mean():.2f} for L1 and {l2.mean():.2f} for L2. "
                f"L1 wins {np.sum(l1 < l2)} of {len(l1)} runs."
            )

        return frame


def twin_features(fit_studies: Callable[[float], Array], names: Sequence[str]) -> None:
    """`fit_studies(alpha_2)` gives weights (studies, d). The last feature is the twin of bmi."""
    control = log_slider(0.001, 1, stops=31, start=0.1, label="α₂")
    fits = {alpha_2: fit_studies(alpha_2) for alpha_2 in progress(control.values, "Fitting")}
    alone, twins = fit_studies(0), [names.index("bmi"), len(names) - 1]
    order = np.insert(np.arange(len(names) - 1), twins[0] + 1, twins[1])

    def bars(ax: Axes, weights: Array, shift: float, color: str) -> None:
        counts = np.count_nonzero(weights[:, order], axis=0)
        rows = [[(0, i + shift), (count, i + shift)] for i, count in enumerate(counts)]
        marks.lines(ax, rows, color=color, linewidth=7)

    @explore(
        alpha_2=control,
        presets={"nearly the lasso": {"alpha_2": 0.001}, "equal shares": {"alpha_2": 1}},
    )
    def twin_features(fig: Figure) -> DrawFrame:
        left, right = fig.subplots(1, 2)
        limits = np.array([-0.05, 1.12]) * alone[:, twins].max()
        left.set(title="The lasso picks a twin; L2 shares", xlim=limits, ylim=limits)
        left.set(xlabel="weight on bmi", ylabel="weight on its twin")
        left.plot(limits, limits, color=FAINT, linewidth=1)
        left.plot(*alone[:, twins].T, **{**L1_POINT, "markersize": 8, "zorder": 2})
        marks.key(left, {"◆ L1 alone": L1.color, "● with L2 added": L2.color}, "upper center")
        right.set(title="The catch: more features stay in", xlabel="studies that keep the feature")
        right.set(xlim=(0, len(alone) + 0.5), ylim=(len(names) - 0.4, -0.6))
        right.set_yticks(range(len(names)), np.array(names)[order])
        right.axhspan(twins[0] - 0.5, twins[0] + 1.5, color=WASH, zorder=0)
        bars(right, alone, -0.18, L1.color)

        def frame(alpha_2: float) -> str:
            net = fits[alpha_2]
            left.plot(*net[:, twins].T, **{**L2.point, "markersize": 8})
            bars(right, net, 0.18, L2.color)
            both = [np.all(w[:, twins] != 0, axis=1).sum() for w in (alone, net)]
            sizes = [np.count_nonzero(w, axis=1).mean() for w in (alone, net)]
            return (
                f"Both twins are kept in {both[0]} of {len(net)} studies by the lasso, and in "
                f"{both[1]} by the elastic net. On average they use {sizes[0]:.1f} and "
                f"{sizes[1]:.1f} features."
            )

        return frame


def _lasso_in_the_plane(H: Array, w_star: Array, alpha: float) -> Array:
    """The minimum lies inside a quadrant or on an axis: try the best point of each."""
    pull = H @ w_star
    on_axes = np.diag((pull - pull.clip(-alpha, alpha)) / np.diag(H))
    points = np.vstack([on_axes, w_star - alpha * CORNERS @ np.linalg.inv(H)])
    losses = np.sum((points - w_star) @ H * (points - w_star), axis=1) / 2
    return points[np.argmin(losses + alpha * np.abs(points).sum(axis=1))].round(12)


def _bands_of_zeros(H: Array, alpha: float) -> list[Array]:
    """Outlines of the w* that give w̃₂ = 0 and w̃₁ = 0: w* = w̃ + H⁻¹·(a pull that friction holds)."""
    a, b, c, d = alpha * CORNERS @ np.linalg.inv(H)
    across, up = 30 * np.eye(2)
    return [
        np.array([a + across, a, b, b - across, c - across, c, d, d + across]),
        np.array([a + up, a, d, d - up, c - up, c, b, b + up]),
    ]


def _touching(ax: Axes, H: Array, w_star: Array, w: Array, ball: Array, role: Role) -> None:
    """The contours of the penalty and of the loss that meet at w."""
    contour = marks.ellipse(H, w_star, float((w - w_star) @ H @ (w - w_star)) / 2)
    marks.area(ax, ball, role.color, opacity=0, edge=2.8)
    marks.lines(ax, [contour], **UNREGULARIZED.line, linewidth=2)
    ax.plot(*w_star, **UNREGULARIZED.point)
    ax.plot(*w, **(L1_POINT if role is L1 else role.point))


def _key_below(fig: Figure, styles: Mapping[str, Mapping[str, Any]]) -> None:
    """One legend for both panels, outside them, since moving lines reach every corner."""
    handles = [Line2D([], [], **style) for style in styles.values()]
    fig.legend(handles, list(styles), loc="outside lower center", ncols=len(styles), fontsize=12)


def _weight(w: float) -> str:
    return "exactly 0" if w == 0 else number(w)


def _pair(w: Array) -> str:
    return f"({number(round(w[0], 12))}, {number(round(w[1], 12))})"
