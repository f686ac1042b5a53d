// A link to a folded item opens it, even if the address already names it.

function unfold(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target?.matches("details:not([open])")) {
    target.open = true;
    target.scrollIntoView();
  }
}

addEventListener("click", event => unfold(event.target.closest("a[href^='#']")?.hash ?? ""));
addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);
