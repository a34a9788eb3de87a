// A tree as cards that pan, zoom and fold. Only the cards in view are elements, and from afar none is, so
// the size of the tree hardly matters.

import { clearCanvas } from "./canvas.js";
import { cardElement, cardHeight } from "./card.js";
import { drawDistantCard, drawEdges } from "./diagram-canvas.js";
import { el, patchElement } from "./dom.js";
import { keyName } from "./keys.js";
import { boundsOf, layOut, overlaps } from "./layout.js";
import { counterpart, paramsText, sourceOf } from "./nodes.js";
import { Viewport } from "./viewport.js";

/**
 * @import { Look } from "./card.js"
 * @import { Card } from "./layout.js"
 * @import { TreeNode } from "./nodes.js"
 */

/**
 * @typedef {object} Scene What a diagram shows.
 * @property {TreeNode | undefined} root
 * @property {Map<string, TreeNode>} [grafts] the root that hangs under each Graft node
 * @property {boolean} showsAnswers
 * @property {string} selected
 * @property {(node: TreeNode) => Look} lookOf
 * @property {(node: TreeNode) => boolean} [isRunning]
 * @property {(tree: TreeNode["tree"]) => boolean} [runsBeside] whether a tree of the same name is no version of this
 * @property {(key: string) => void} select
 * @property {string} empty what to say if there is no root
 */

const leastScaleOfElements = 0.45;
const readableScale = 0.8;

export class Diagram {
  /** @type {Card[]} */
  cards = [];
  /** @type {TreeNode[]} what the search has found */
  matches = [];
  query = "";

  #canvas = el("canvas");
  #layer = el("div", { class: "cards" });
  #message = el("p", { class: "empty" });
  #changed;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {Set<TreeNode>} */
  #folded = new Set();
  /** @type {Map<TreeNode, TreeNode | undefined>} every node of the scene, with its parent there */
  #parents = new Map();
  /** @type {Map<string, {element: HTMLElement, signature: string}>} */
  #shown = new Map();
  #layoutKey = "";
  #wanted = "";
  #isUntouched = true;

  /**
   * @param {HTMLElement} element
   * @param {() => void} changed asks for a call of show
   */
  constructor(element, changed) {
    this.element = element;
    this.#changed = changed;
    this.viewport = new Viewport(element, () => {
      this.#isUntouched = false;
      changed();
    });
    Object.assign(element, { role: "tree", ariaLabel: "Behavior tree", tabIndex: 0 });
    element.append(this.#canvas, this.#layer, this.#message);
    element.addEventListener("click", (event) => this.#click(event));
    element.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => {
      if (this.#isUntouched) this.#fitAtFirst();
      this.#wanted ||= this.#scene?.selected ?? "";
      changed();
    }).observe(element);
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#scene;
    this.#scene = scene;
    const grafts = [...(scene.grafts ?? [])].map(([slot, root]) => slot + root.key);
    const layoutKey = `${scene.showsAnswers} ${grafts}`;
    if (scene.root !== before?.root || layoutKey !== this.#layoutKey) {
      const isOtherTree =
        !before?.root || scene.root?.tree.name !== before.root.tree.name || scene.runsBeside?.(before.root.tree);
      this.#layoutKey = layoutKey;
      this.#adopt(isOtherTree ? undefined : before.root);
      this.#layOut();
      if (isOtherTree || (this.#isUntouched && scene.root === before.root)) this.#fitAtFirst();
    }
    if (this.#wanted) this.#revealWanted();
    this.#draw(scene);
  }

  /**
   * Unfolds what hides a node, and brings it into view.
   * @param {string} key
   */
  reveal(key) {
    this.#wanted = key;
    this.#changed();
  }

  /**
   * Pans to a node, or to the fold that hides it.
   * @param {TreeNode | undefined} node
   */
  follow(node) {
    const card = node && this.cardOf(node.key);
    if (card) this.viewport.include(card);
    else if (node) this.follow(this.#parents.get(node));
  }

  fit() {
    if (this.cards.length) this.viewport.fit(boundsOf(this.cards));
  }

  /** @param {boolean} isFolded whether to leave only the first level of branches */
  foldAll(isFolded) {
    const isBelowAFork = (/** @type {TreeNode | undefined} */ node) => {
      for (let above = node?.parent; above; above = above.parent) if (above.children.length > 1) return true;
      return false;
    };
    this.#folded = new Set(isFolded ? [...this.#parents.keys()].filter(isBelowAFork) : []);
    this.#layOut();
    this.#fitAtFirst();
  }

  /** @param {string} query */
  search(query) {
    this.query = query;
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    this.matches = [...this.#parents.keys()].filter(({ view }) => {
      const text = words.length && `${view.name} ${view.label ?? ""} ${paramsText(view)} ${sourceOf(view)}`;
      return text && words.every((word) => text.toLowerCase().includes(word));
    });
    this.#changed();
  }

  /** @param {number} step 1 for the next match, -1 for the one before */
  goToMatch(step) {
    const at = this.matches.findIndex((node) => node.key === this.#scene?.selected);
    this.#choose(this.matches.at(at < 0 ? Math.min(step, 0) : (at + step) % this.matches.length));
  }

  /** @param {string | undefined} key */
  cardOf(key) {
    return this.cards.find((card) => card.node.key === key);
  }

  /**
   * @param {{clientX: number, clientY: number}} event
   * @param {number} [reach] how far above or below a card still counts
   */
  cardAt(event, reach = 0) {
    const { x, y } = this.viewport.pointOf(event);
    const within = (/** @type {number} */ d) =>
      this.cards.find((card) => overlaps(card, { x, y: y - d, width: 0, height: 2 * d }));
    return within(0) ?? within(reach);
  }

  #fitAtFirst() {
    if (!this.cards.length || !this.element.clientWidth) return;
    this.viewport.fit(boundsOf(this.cards), readableScale);
    this.viewport.include(this.cards[0]);
    this.#isUntouched = true;
  }

  /**
   * Takes in the nodes of a new scene. Folds go over from another version of the same tree.
   * @param {TreeNode | undefined} oldRoot
   */
  #adopt(oldRoot) {
    const root = this.#scene?.root;
    this.#parents.clear();
    /** @type {(node: TreeNode, parent?: TreeNode) => void} */
    const add = (node, parent) => {
      if (this.#parents.has(node)) return; // a tree that is grafted twice is shown once
      this.#parents.set(node, parent);
      for (const child of this.#candidates(node)) add(child, node);
    };
    if (root) add(root);
    if (root && oldRoot && root !== oldRoot) {
      const carry = (/** @type {TreeNode} */ node) => (node.tree === oldRoot.tree ? counterpart(node, root) : node);
      this.#folded = new Set([...this.#folded].flatMap((node) => carry(node) ?? []));
    }
    if (this.query) this.search(this.query);
  }

  /** @param {TreeNode} node */
  #candidates(node) {
    const graft = this.#scene?.grafts?.get(node.key);
    return graft ? [graft] : node.children;
  }

  /** @param {string} [anchor] the key of a card that stays where it is on the screen */
  #layOut(anchor = this.#scene?.selected) {
    const { root, showsAnswers = false } = this.#scene ?? {};
    const before = this.cardOf(anchor);
    /** @param {TreeNode} node */
    const childrenOf = (node) => this.#candidates(node).filter((child) => this.#parents.get(child) === node);
    const isFolded = (/** @type {TreeNode} */ node) => this.#folded.has(node);
    this.cards = root ? layOut(root, childrenOf, isFolded, (node) => cardHeight(node, showsAnswers)) : [];
    this.viewport.width = boundsOf(this.cards).width;
    const after = this.cardOf(anchor);
    if (before && after) this.viewport.y += (before.y - after.y) * this.viewport.scale;
  }

  #revealWanted() {
    const node = [...this.#parents.keys()].find(({ key }) => key === this.#wanted);
    if (!node) return; // its tree may be on its way
    this.#wanted = "";
    const folds = this.#folded.size;
    for (let above = this.#parents.get(node); above; above = this.#parents.get(above)) this.#folded.delete(above);
    if (this.#folded.size < folds) this.#layOut();
    if (this.viewport.scale < leastScaleOfElements) this.viewport.zoom(readableScale / this.viewport.scale);
    this.follow(node);
  }

  /** @param {Scene} scene */
  #draw(scene) {
    const { x, y, scale, scaleAcross, box } = this.viewport;
    const pen = clearCanvas(this.#canvas, this.element.clientWidth, this.element.clientHeight);
    pen.transform(scaleAcross, 0, 0, scale, x, y);
    this.#layer.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scaleAcross}, ${scale})`;
    this.#message.textContent = scene.root ? "" : scene.empty;
    drawEdges(pen, this.cards, box, (card) => scene.isRunning?.(card.node) ?? false);

    const matches = new Set(this.matches);
    const unused = new Set(this.#shown.keys());
    for (const card of this.cards) {
      const { node } = card;
      const [isSelected, isMatch] = [node.key === scene.selected, matches.has(node)];
      if (!isSelected && !overlaps(card, box)) continue;
      const look = scene.lookOf(node);
      if (scale < leastScaleOfElements) drawDistantCard(pen, card, look, isSelected || isMatch);
      if (scale < leastScaleOfElements && !isSelected) continue;
      unused.delete(node.key);
      this.#showCard(card, look, { isSelected, isMatch, showsAnswers: scene.showsAnswers });
    }
    for (const key of unused) {
      this.#shown.get(key)?.element.remove();
      this.#shown.delete(key);
    }
    if (this.#shown.has(scene.selected)) this.element.setAttribute("aria-activedescendant", `card-${scene.selected}`);
    else this.element.removeAttribute("aria-activedescendant");
  }

  /** @type {(...args: Parameters<typeof cardElement>) => void} */
  #showCard(card, look, state) {
    const { node, x, y, hidden, isStacked, children } = card;
    const signature = JSON.stringify([look, state, node.view, x, y, hidden, isStacked, children.length]);
    const shown = this.#shown.get(node.key);
    if (shown?.signature === signature) return;
    const element = cardElement(card, look, state);
    if (shown) patchElement(shown.element, element);
    else this.#layer.append(element);
    this.#shown.set(node.key, { element: shown?.element ?? element, signature });
  }

  /** @param {TreeNode | undefined} node */
  #choose(node) {
    if (!node) return;
    this.#scene?.select(node.key);
    this.reveal(node.key);
  }

  /** @param {Card} card */
  #toggleFold({ node }) {
    if (!this.#folded.delete(node)) this.#folded.add(node);
    this.#isUntouched = false;
    this.#layOut(node.key);
    this.#changed();
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const fold = event.target instanceof Element ? event.target.closest(".fold") : null;
    const card = fold ? this.cardOf(fold.parentElement?.id.replace("card-", "")) : this.cardAt(event);
    if (card && fold) this.#toggleFold(card);
    else if (event.target !== this.element) this.#scene?.select(card?.node.key ?? ""); // or else it ends a drag
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented || !this.cards.length) return;
    const card = this.cardOf(this.#scene?.selected);
    const at = card ? this.cards.indexOf(card) : -1;
    const toggle = () => card && this.#toggleFold(card);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      ArrowDown: () => this.#choose(this.cards[at + 1]?.node),
      ArrowUp: () => this.#choose(this.cards[Math.max(at - 1, 0)].node),
      ArrowRight: () => (card?.hidden ? toggle() : this.#choose((card ? card.children[0] : this.cards[0])?.node)),
      ArrowLeft: () => this.#choose((card ? card.parent : this.cards[0])?.node),
      Home: () => this.#choose(this.cards[0].node),
      End: () => this.#choose(this.cards.at(-1)?.node),
      z: toggle,
      Escape: () => this.#scene?.select(""),
    };
    const pans = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    const pan = event.shiftKey && Object.entries(pans).find(([key]) => key === event.key)?.[1];
    const action = actions[keyName(event) === "Z" ? "z" : event.key];
    if (pan) this.viewport.pan(pan[0] * 80, pan[1] * 80);
    else action?.();
    if (action) event.preventDefault();
  }
}
