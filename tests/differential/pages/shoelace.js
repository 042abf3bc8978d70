import "@shoelace-style/shoelace/dist/shoelace.js";

const dialog = document.querySelector("sl-dialog");
document.getElementById("book").addEventListener("click", () => dialog.show());
document.getElementById("confirm").addEventListener("click", () => dialog.hide());

await Promise.all([...document.querySelectorAll("*")].map((element) => element.updateComplete));
document.body.dataset.ready = "";
