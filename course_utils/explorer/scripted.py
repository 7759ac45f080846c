"""A widget with a script of its own, which a busy browser cannot cut off from the kernel."""

import anywidget
import ipywidgets
import traitlets


class Scripted(anywidget.AnyWidget):
    """The script and the kernel talk through `channel`, a plain widget with no view.

    anywidget drops every later message to a widget whose script took over two seconds to load.
    """

    channel_ref = traitlets.Unicode().tag(sync=True)

    def __init__(self, channel: ipywidgets.Widget) -> None:
        self.channel = channel
        super().__init__(channel_ref=reference(channel))

    def close(self) -> None:
        self.channel.close()
        super().close()


def reference(widget: ipywidgets.Widget) -> str:
    """What a script passes to `host.getModel`."""
    return f"anywidget:{widget.model_id}"
