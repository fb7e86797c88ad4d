"""Finding twins: primitives that lie in the very same place, so that a ray hits them at the same t.

Of those, the software tree takes the first, and OptiX any one. They meet in an open-addressed hash table.
An instance is too much to enter whole, so its first triangle stands for it.
"""

from core.bvh.geometry import Geometry, Primitive
from core.bvh.ray import BAKED, Hit
from core.device import Array, Record, func, kernel
from core.device.language import bit_cast, ivec3, select, static, u32, uvec4, vec3
from core.scene.storage import Storage
from core.shading.sampling.sampler import hashed

VACANT = 0  # A slot of the table holds a member's number plus one.


class Twins(Record):
    of_primitives: Array[int]  # 1 for each that has a twin in its own tree, and else 0.
    of_objects: Array[int]  # Likewise, for each that an instance coincides with, and for that instance.

    @staticmethod
    def find(geometry: Geometry, storage: Storage) -> "Twins":
        twins = Twins(Array[int].zeros(storage.primitives), Array[int].zeros(len(storage.mesh)))
        firsts = Array[int].of(storage.first[storage.instances])
        members = _Members(geometry, storage.shared_triangles, storage.primitives, firsts)
        count = storage.primitives + len(storage.instances)
        table = Array[int].zeros(2 << count.bit_length())
        _enter(members, count, table, len(table) - 1, twins)
        return twins

    @func
    def include(self, geometry: Geometry, hit: Hit) -> bool:
        has_twin = self.of_primitives[hit.primitive] != 0
        if static(geometry.instanced):
            has_twin = has_twin or self.of_objects[geometry.at(hit).object] != 0
        return has_twin


class _Members(Record):
    """All primitives, and then all instances."""

    geometry: Geometry
    shared_triangles: int
    primitives: int
    first_triangles: Array[int]  # Of each instance's mesh.

    @func
    def drawn(self, member: int) -> Primitive:
        primitive = member
        instance = BAKED
        if member >= self.primitives:
            instance = member - self.primitives
            primitive = self.first_triangles[instance]
        return self.geometry.drawn(primitive, instance)

    @func
    def fingerprint(self, member: int) -> uvec4:
        """Hash a member's place, whatever the order of its vertices."""
        shape = self.drawn(member)
        if self.geometry.triangle_count <= member < self.primitives:
            sphere = self.geometry.sphere(member)
            shape.a = sphere.center
            shape.b = sphere.center + sphere.reach()
        # Each shared mesh has a space of its own, which its first triangle names.
        space = select(member < self.shared_triangles, member - shape.light, -1)
        return _hash(shape.a, space) + _hash(shape.b, space) + _hash(shape.c, space)

    @func
    def mark(self, member: int, other: int, twins: Twins) -> None:
        if max(member, other) < self.primitives:
            twins.of_primitives[member] = 1
        else:
            twins.of_objects[self.drawn(member).object] = 1


@kernel
def _enter(members: _Members, count: int, table: Array[int], last_slot: int, twins: Twins) -> None:
    for member in range(count):
        fingerprint = members.fingerprint(member)
        slot = int(fingerprint.x & u32(last_slot))
        while True:
            entry = table.atomic_set_if_zero(slot, member + 1)
            if entry == VACANT:
                break
            other = members.fingerprint(entry - 1)
            if other.x == fingerprint.x and other.y == fingerprint.y:
                members.mark(member, entry - 1, twins)
                members.mark(entry - 1, member, twins)
                break
            slot = (slot + 1) & last_slot


@func
def _hash(point: vec3, space: int) -> uvec4:
    bits = select(point == 0.0, ivec3(0), bit_cast(point, int))  # Zero has two signs.
    return hashed(uvec4(u32(bits.x), u32(bits.y), u32(bits.z), u32(space)))
