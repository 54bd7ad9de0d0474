// Everything on the page is built here, from nodes and plain text. No string is ever parsed as markup.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(3).filter((child) => child || child === 0);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value); // The policy forbids style attributes.
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const show = (parent, ...children) => parent.replaceChildren(...present(children));

/** One bar, divided among `parts` of {share, tone}. */
export const meter = (parts) =>
  el("div", { class: "meter", "aria-hidden": true },
    parts.map(({ share, tone }) => share > 0 && el("i", { class: `tone-${tone}`, style: { width: `${100 * share}%` } })));
