"""The graph editor as a user works it: by real pointer and keyboard, never through its stores."""

from playwright.sync_api import expect


def edges_of(graph):
    return {
        f"{edge['source']}{'.' + edge['port'] if 'port' in edge else ''}>{edge['target']}"
        for edge in graph["edges"]
    }


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drop_files(target, *paths):
    """Drags files from the desktop onto an element."""
    target.scroll_into_view_if_needed()
    x, y = centre(target)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    browser = target.page.context.new_cdp_session(target.page)
    for type in "dragEnter", "dragOver", "drop":
        browser.send("Input.dispatchDragEvent", {"type": type, "x": x, "y": y, "data": data})


def file_card(place, name):
    """A file in a value. An upload has one once it is done. A click opens its preview."""
    return place.get_by_role("button", name=f"Preview {name}", exact=True)


def shown_page(page, name, number=1):
    """The picture of a file's page in the viewer, once it is drawn."""
    picture = page.get_by_role("img", name=f"Page {number} of {name}", exact=True)
    expect(picture).to_be_in_viewport()
    picture.evaluate("picture => picture.decode()")
    return picture


def download(place, name):
    """The bytes that a click on a file's Download saves."""
    with place.page.expect_download() as started:
        place.get_by_role("link", name=f"Download {name}", exact=True).click()
    assert started.value.suggested_filename == name
    return started.value.path().read_bytes()


class Editor:
    def __init__(self, page, server, workflow_id):
        self.page, self.server, self.id = page, server, workflow_id
        self.canvas = page.get_by_role("region", name="Canvas")
        self.panel = page.get_by_role("complementary", name="Side panel")
        self.problems = page.get_by_role("region", name="Problems")
        self.save_status = page.locator("[data-save]")
        self.run_status = page.get_by_role("status", name="Run status")
        page.emulate_media(reduced_motion="reduce")
        page.goto(f"{server.url}/workflows/{workflow_id}")
        expect(self.card("START")).to_be_visible()

    @classmethod
    def create(cls, page, server, document):
        return cls(page, server, server.ok("POST", "/api/workflows", {"document": document})["id"])

    def card(self, key):
        return self.page.locator(f'.react-flow__node[data-id="{key}"]')

    def port(self, key, port="out"):
        return self.card(key).locator(f'.source[data-handleid="{port}"]')

    def wire(self, source, target, port="out"):
        return self.page.locator(f'.react-flow__edge[data-id="{source}.{port}>{target}"]')

    def on_wire(self, source, target, port="out", along=0.5):
        """A point of the screen that the wire passes through."""
        return (
            self.wire(source, target, port)
            .locator("path")
            .first.evaluate(
                """(path, along) => {
                const point = path.getPointAtLength(path.getTotalLength() * along);
                const { x, y } = point.matrixTransform(path.getScreenCTM());
                return [x, y];
            }""",
                along,
            )
        )

    def spot(self, across, down):
        """A point of the canvas, in fractions of its size."""
        box = self.canvas.bounding_box()
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def grip(self, key):
        box = self.card(key).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + 12

    def settle(self):
        """Waits until the canvas has drawn what was last asked of it."""
        self.page.evaluate(
            "async () => { for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame); }"
        )

    def drag(self, start, end, release=True):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        # A drag begins only after the first few pixels, which don't count towards it.
        mouse.move(start[0] + 3, start[1] + 3)
        mouse.move(*end, steps=4)
        mouse.move(*end)
        if release:
            mouse.up()
        self.settle()

    def drop(self, type, at):
        entry = self.page.locator(f'[data-type="{type}"]')
        entry.scroll_into_view_if_needed()
        self.drag(centre(entry), at)

    def connect(self, source, target, port="out"):
        self.card(source).hover(position={"x": 30, "y": 12})
        self.drag(centre(self.port(source, port)), self.grip(target))
        expect(self.wire(source, target, port)).to_be_attached()

    def select(self, key, *more):
        self.card(key).click(position={"x": 40, "y": 12})
        for other in more:
            self.card(other).click(position={"x": 40, "y": 12}, modifiers=["Shift"])

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def choose(self, text):
        """Types into the search list that is opening, and takes its first match."""
        box = self.page.get_by_role("dialog").get_by_role("combobox")
        expect(box).to_be_focused()
        self.page.keyboard.type(text)
        self.press("Enter")
        self.settle()

    def setting(self, label):
        return self.panel.get_by_role("textbox", name=label, exact=True)

    def write(self, label, text):
        self.setting(label).click()
        self.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def button(self, name):
        return self.panel.get_by_role("button", name=name)

    def attach(self, field, *paths):
        """Drops files on a field of the open form, and waits until they are uploaded."""
        drop_files(self.panel.get_by_label(field, exact=True).locator(".."), *paths)
        for path in paths:
            expect(file_card(self.panel, path.name)).to_be_visible()

    def tab(self, name):
        self.panel.get_by_role("tab", name=name).click()

    def run(self):
        self.page.get_by_role("banner").get_by_role("button", name="Run", exact=True).click()

    def expect_status(self, key, status):
        expect(self.card(key).locator("[data-status]")).to_have_attribute("data-status", status)

    def expect_sound(self):
        expect(self.page.get_by_role("button", name="No problems")).to_be_visible()

    def stored(self):
        return self.server.ok("GET", f"/api/workflows/{self.id}")

    def saved(self):
        """The document as the server has it, once autosave is done."""
        expect(self.save_status).to_have_text("Saved")
        return self.stored()["document"]

    def saved_node(self, id):
        return next(node for node in self.saved()["nodes"] if node["id"] == id)
