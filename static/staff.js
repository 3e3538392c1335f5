// htmx drops a failed request in silence, which would leave an old panel looking current.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) document.getElementById("request-failed").hidden = true;
});
for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail }) => {
    const banner = document.getElementById("request-failed");
    const isRefused = detail.xhr.status === 403;
    banner.querySelector(".refused").hidden = !isRefused;
    banner.querySelector(".unanswered").hidden = isRefused;
    banner.hidden = false;
  });
}
