"""Where the image lies in the window: beside the docked panels, or all over it while they are hidden."""

from dataclasses import dataclass

from imgui_bundle import ImVec2, imgui

DOCK_SPACE = 0x57A7E  # Any id will do, but saved layouts refer to it.


@dataclass(frozen=True)
class Area:
    """A rectangle in Dear ImGui's units. A place in it runs from (0, 0) at the top left to (1, 1)."""

    left: float
    top: float
    width: float
    height: float

    @property
    def size(self) -> ImVec2:
        return ImVec2(self.width, self.height)

    def point_at(self, x: float, y: float) -> ImVec2:
        """The point of the window at a place."""
        return ImVec2(self.left + x * self.width, self.top + y * self.height)

    def place_of(self, point: ImVec2) -> tuple[float, float]:
        """The inverse of `point_at`."""
        return (point.x - self.left) / self.width, (point.y - self.top) / self.height

    def contains(self, point: ImVec2) -> bool:
        return all(0 <= share < 1 for share in self.place_of(point))


@dataclass
class Letterbox:
    aspect: float | None = None  # Width over height. Without one, the image takes all of its room.

    def fit(self, width: float, height: float) -> tuple[int, int]:
        """The image's size in a room of this size. It is zero only if the room is."""
        if not self.aspect:
            return round(width), round(height)
        return round(min(width, max(height * self.aspect, 1))), round(
            min(height, max(width / self.aspect, 1))
        )


LETTERBOX = Letterbox()  # The viewport keeps it current.


def image_area() -> Area:
    """The image's rectangle in this frame, once the layout has been placed. It is never empty."""
    room = free_area()
    width, height = LETTERBOX.fit(room.width, room.height)
    return Area(room.left + (room.width - width) // 2, room.top + (room.height - height) // 2, width, height)


def free_area() -> Area:
    """What the menu bar and the docked panels leave of the window."""
    root = imgui.internal.dock_builder_get_node(DOCK_SPACE)
    if root and root.last_frame_active == imgui.get_frame_count() and (centre := root.central_node):
        corner, size = centre.pos, centre.size
    else:
        corner = ImVec2()
        size = imgui.get_io().display_size
    return Area(corner.x, corner.y, max(size.x, 1), max(size.y, 1))
