import json
import random

from agaa_tui.diagnose.layout import indented, without_indentation

PIECES = [
    " ",
    "  ",
    "\n",
    "\n  ",
    "\t",
    "\xa0",
    "\u2028",
    "xxx",
    "<b>",
    "&amp;",
    '"',
    "é",
    "long words " * 30,
]
AS_TREE = """function tree(node) {
  if (node instanceof Text) return node.data;
  const attributes = [...node.attributes].map(({ name, value }) =>
    [name, name === "class" ? [...node.classList].join(" ") : value]);
  const children = [...node.childNodes].map(tree);
  return { tag: node.localName, attributes: Object.fromEntries(attributes), children };
}"""


def random_element(chance, depth):
    children = []
    for _ in range(chance.randrange(4) if depth else 0):
        if chance.random() < 0.6:
            children.append("".join(chance.choices(PIECES, k=chance.randint(1, 4))))
        children.append(random_element(chance, depth - 1))
    classes = " ".join(f"class-{number}" for number in range(chance.choice([1, 40])))
    attributes = {"class": classes, "title": chance.choice(PIECES[:-1]), "hidden": ""}
    return {"tag": chance.choice(["div", "span", "pre"]), "attributes": attributes, "children": children}


async def test_a_browser_reads_the_same_tree_once_the_indentation_is_gone(browser):
    tab = await browser.open("about:blank")
    chance = random.Random(1)
    for _ in range(40):
        element = random_element(chance, 4)
        lines = indented(element).splitlines()
        assert max(map(len, lines)) < 130
        # As an editor on Windows would save it.
        saved = "\r\n".join(line.rstrip() for line in lines).encode()
        await tab.js(f"document.body.innerHTML = {json.dumps(without_indentation(saved).decode())}")
        assert await tab.js(f"({AS_TREE})(document.body.firstChild)") == element
