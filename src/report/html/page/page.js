// What both reports do: switch between figures, and unfold for printing.
"use strict";

for (const menu of document.querySelectorAll("select[data-gallery]")) {
  const pictures = menu.closest("figure, section").querySelectorAll(".picture");
  const show = () => pictures.forEach((picture, k) => (picture.hidden = k !== menu.selectedIndex));
  menu.addEventListener("change", show);
  // A browser may restore the menu's choice on reload.
  addEventListener("pageshow", show);
}

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.more:not([open])");
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
