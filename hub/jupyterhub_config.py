"""JupyterHub for one class on one Linux machine. docs/class.md says how to use it."""

import shlex
import sys
from pathlib import Path

from course_utils import merge

c = get_config()  # noqa: F821 (JupyterHub supplies it)

# Plain HTTP, so it listens only for the web server that holds your TLS certificate.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Each student signs in to a Unix account of their own, and their server runs as that account.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"regcourse"}
c.JupyterHub.spawner_class = "localprocess"

c.Spawner.default_url = "/lab"
# A whole room starts at once.
c.Spawner.start_timeout = c.Spawner.http_timeout = 300
c.JupyterHub.template_paths = [str(Path(__file__).with_name("templates"))]
# The matrices are small: more BLAS threads only take cores from other students.
c.Spawner.environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# nbgitpuller merges an update line by line, which can leave a notebook that no longer opens.
c.Spawner.environment |= {
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "core.attributesFile",
    "GIT_CONFIG_VALUE_0": str(Path(merge.__file__).with_name("merge.gitattributes")),
    "GIT_CONFIG_KEY_1": "merge.lesson.driver",
    "GIT_CONFIG_VALUE_1": f"{shlex.quote(sys.executable)} -P -m course_utils.merge %O %A %B",
}
# Each open lesson holds a kernel. Idle ones go after an hour, and then so does the server.
c.Spawner.args = [
    "--MappingKernelManager.cull_idle_timeout=3600",
    "--MappingKernelManager.cull_connected=True",
    "--ServerApp.shutdown_no_activity_timeout=3600",
]
