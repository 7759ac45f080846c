// Sends a file to the kernel in pieces: Jupyter's server drops any one message above 10 MiB.

const PIECE_BYTES = 2e6;

async function render({ model: view, el, host }) {
  const model = await host.getModel(view.get("channel_ref"));
  const input = Object.assign(document.createElement("input"), { type: "file" });
  const status = document.createElement("span");
  input.setAttribute("aria-label", "Upload a table");
  status.setAttribute("role", "status");
  el.append(input, status);
  let file;

  async function send(start) {
    const { name, size } = file;
    status.textContent = `Uploading: ${Math.floor((100 * start) / (size || 1))}%`;
    try {
      const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
      model.send({ name, size, start }, undefined, [piece]);
    } catch {
      finish("The browser could not read that file. Choose it again.");
    }
  }

  function finish(message = "") {
    status.textContent = message;
    file = undefined;
    input.value = ""; // so that the same file, once mended, can be chosen again
  }

  input.addEventListener("change", () => {
    [file] = input.files;
    if (file) send(0);
  });
  model.on("msg:custom", ({ next }) => file && (next ? send(next) : finish()));
}

export default { render };
