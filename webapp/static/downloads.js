// A download form fetches its file, so that the page can show an error, or what the format left out.

document.addEventListener("submit", async (event) => {
  const form = event.target.closest("form.download");
  if (!form) return;
  event.preventDefault();
  const output = form.querySelector("output");
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  output.textContent = "Preparing the file…";
  try {
    const reply = await fetch(`${form.action}?${new URLSearchParams(chosen)}`);
    if (!reply.ok) throw new Error((await reply.json()).detail);
    const [, encoded, plain] = reply.headers.get("Content-Disposition").match(/filename(?:\*=utf-8''(.*)|="(.*)")/);
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: plain ?? decodeURIComponent(encoded) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    output.textContent = JSON.parse(reply.headers.get("Relmark-Report") ?? "[]").join("\n");
  } catch (error) {
    output.textContent = error.message;
  }
});
