import "bootstrap";

// Bootstrap ignores a request to close a modal that is still opening, so the flow waits for this mark.
document.addEventListener("shown.bs.modal", (event) => event.target.classList.add("opened"));
document.body.dataset.ready = "";
