import assert from "node:assert/strict";
import { test } from "node:test";
import { Lineage } from "../page/lineage.js";
import { Trees } from "../page/nodes.js";

/** @import { TreeView } from "../page/protocol.js" */

/**
 * @param {string} id
 * @param {string} name
 * @param {...string} nodes each the index of its parent, its kind, and perhaps its label
 * @returns {TreeView}
 */
function tree(id, name, ...nodes) {
  const views = nodes.map((node) => node.split(" ")).map(([parent, name, label]) => ({ parent: +parent, name, label }));
  return { id, name, nodes: [{ parent: -1, name: "Fallback" }, ...views] };
}

/**
 * Returns where a node has gone after some runs of a game.
 * @param {string} key
 * @param {...TreeView[]} runs the trees of each
 */
function carried(key, ...runs) {
  const lineage = new Lineage(new Trees());
  return runs.reduce((node, trees) => {
    lineage.beginLink();
    for (const view of trees) lineage.add(view);
    lineage.follow(
      trees.map(({ id }) => id),
      {},
    );
    return lineage.carry(node);
  }, key);
}

const wolf = tree("a", "wolf", "0 Sequence hunt", "1 Eat", "1 Sleep", "0 Sleep");

test("a node is followed when it or a parent is renamed or wrapped, and not when it is deleted", () => {
  /** @type {(key: string, ...nodes: string[]) => string} */
  const edited = (key, ...nodes) => carried(key, [wolf], [tree("b", "wolf", ...nodes)]);
  assert.equal(edited("a:3", "0 Sequence stalk", "1 Eat", "1 Sleep", "0 Sleep"), "b:3");
  assert.equal(edited("a:3", "0 Timeout", "1 Sequence hunt", "2 Eat", "2 Sleep", "0 Sleep"), "b:4");
  assert.equal(edited("a:2", "0 Sequence hunt", "1 Eat dinner", "1 Sleep", "0 Sleep"), "b:2");
  assert.equal(edited("a:2", "0 Sequence hunt", "1 Howl", "1 Sleep", "0 Sleep"), "a:2");
});

test("after a restart a tree passes only to a new one that no other could mean", () => {
  const [second, third] = ["b", "c"].map((id) => ({ ...wolf, id }));
  assert.equal(carried("a:2", [wolf], [second], [third]), "c:2");
  assert.equal(carried("a:2", [wolf], [second], [wolf]), "a:2");
  assert.equal(carried("a:2", [wolf, second], [second]), "a:2");
  assert.equal(carried("a:2", [wolf], [second, third]), "a:2");
  assert.equal(carried("a:1", [tree("a", "", "0 Eat")], [tree("b", "", "0 Eat")]), "b:1");
  assert.equal(carried("a:1", [tree("a", "", "0 Eat")], [tree("b", "", "0 Eat", "0 Sleep")]), "a:1");
});
