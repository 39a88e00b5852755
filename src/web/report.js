// A report holds this in one script with comparison.js.
/* global Comparison */

for (const root of document.querySelectorAll(".comparison")) {
  const [before, after] = [".before", ".after"].map((side) => root.querySelector(side));
  const marks = [...root.querySelectorAll("[data-box]")];
  const comparison = new Comparison(root, { inScrollingPage: true });
  comparison.reset(Number(root.dataset.width), Number(root.dataset.height));
  comparison.show("before", { address: before.src });
  if (after) comparison.show("after", { address: after.src });
  comparison.mark(marks.map((element) => ({ element, box: JSON.parse(element.dataset.box) })));
}
