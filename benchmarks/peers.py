"""Lesson 04's main picture, with fewer marks, as one would write it for `interact` and ipympl."""

_SHARED = """
import matplotlib.pyplot as plt
import numpy as np
from ipywidgets import SelectionSlider, VBox, interact

H, w_star = np.array([[1.3, 1.56], [1.56, 3.1]]), np.array([3.0, 0.8])
w1, w2 = np.meshgrid(np.linspace(-1.5, 4.2, 100), np.linspace(-1.9, 2.6, 100))
offset = np.stack([w1, w2], axis=-1) - w_star
loss = np.einsum("...i,ij,...j", offset, H, offset) / 2
alphas, lams = np.geomspace(0.01, 100, 41), np.linalg.eigvalsh(H)
path = np.array([np.linalg.solve(H + a * np.eye(2), H @ w_star) for a in alphas])
slider = SelectionSlider(options=range(41), value=20)

def plot(stop):
    fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
    left.contour(w1, w2, loss, levels=8, colors="lightgrey")
    circle = left.add_patch(plt.Circle((0, 0), np.linalg.norm(path[stop]), fill=False))
    left.plot(*path.T)
    (point,) = left.plot(*path[stop], "o")
    left.plot(*w_star, "*")
    left.set(aspect="equal", xlabel="w₁", ylabel="w₂", title="The flat axis gives way first")
    for lam, name in zip(lams, ["flat", "steep"]):
        right.semilogx(alphas, lam / (lam + alphas), label=name)
    (shares,) = right.plot([alphas[stop]] * 2, lams / (lams + alphas[stop]), "o")
    right.set(xlabel="penalty strength α", ylabel="fraction kept", title="Each axis keeps a share")
    right.legend()
    return fig, circle, point, shares
"""

INTERACT = f"""%matplotlib inline{_SHARED}
@interact(stop=slider)
def draw(stop):
    plot(stop)
    plt.show()
"""

# At its best: the figure is made and laid out once, and its marks are moved.
IPYMPL = f"""%matplotlib ipympl{_SHARED}
with plt.ioff():
    fig, circle, point, shares = plot(slider.value)
fig.draw_without_rendering()
fig.set_layout_engine("none")

def move(change):
    circle.set_radius(np.linalg.norm(path[change.new]))
    point.set_data(*path[change.new, :, None])
    shares.set_data([alphas[change.new]] * 2, lams / (lams + alphas[change.new]))
    fig.canvas.draw_idle()

slider.observe(move, "value")
VBox([slider, fig.canvas])
"""

PEERS = {"interact": INTERACT, "ipympl": IPYMPL}
