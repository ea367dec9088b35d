"""Leaf appearance and expansion. Tillers appear as extra leaves on each node of the main stem."""

from .compiled import interpolate, process, ramp, share
from .state import MAX_NODES, Record

NODES_AT_EMERGENCE = 2
AREA_AT_EMERGENCE_MM2 = 200.0
M2_PER_MM2 = 1e-6


@process
def leaves_per_node(nodes: float) -> float:
    return 1 + 5 * ramp(nodes, 2.5, 6.0)


@process
def leaf_size_mm2(node: float, largest_mm2: float) -> float:
    return largest_mm2 * interpolate(node, (1.0, 5.0, 8.0, 10.0), (14 / 56, 37 / 56, 48 / 56, 1.0))


@process
def thinnest_leaf_mm2_g(lai: float) -> float:
    """The largest specific leaf area, which falls as the canopy closes."""
    return 27000 - 5000 * ramp(lai, 0.0, 5.0)


@process
def unfold_first_leaves(crop: Record, plants_m2: float) -> None:
    crop.nodes = crop.leaves = NODES_AT_EMERGENCE
    crop.leaves_per_node = 1.0
    crop.lai = AREA_AT_EMERGENCE_MM2 * plants_m2 * M2_PER_MM2
    for node in range(NODES_AT_EMERGENCE):
        crop.node_leaves[node] = 1.0
        crop.node_lai[node] = crop.lai / NODES_AT_EMERGENCE


@process
def expand_leaves(crop: Record, cultivar: Record, plants_m2: float, new_mass: float) -> float:
    """Add the leaf area that temperature, stress and today's leaf mass allow, and return it."""
    new_nodes = crop.thermal_time / cultivar.phyllochron
    potential = leaves_per_node(crop.nodes)
    tillering = min(crop.expansion_nitrogen_factor**2, crop.expansion_water_factor)
    crop.leaves_per_node += (leaves_per_node(crop.nodes + new_nodes) - potential) * tillering
    crop.leaves_per_node = min(crop.leaves_per_node, leaves_per_node(crop.nodes + new_nodes))

    new_leaves = crop.leaves_per_node * new_nodes
    size_m2 = leaf_size_mm2(crop.nodes + NODES_AT_EMERGENCE, cultivar.largest_leaf_area) * M2_PER_MM2
    stressed = new_leaves * size_m2 * plants_m2 * min(crop.expansion_water_factor, crop.expansion_nitrogen_factor)
    new_lai = min(stressed, new_mass * thinnest_leaf_mm2_g(crop.lai) * M2_PER_MM2)
    new_leaves *= ramp(share(new_lai, stressed), 0.0, 0.1)

    node = min(int(crop.nodes), MAX_NODES - 1)
    crop.node_leaves[node] += new_leaves
    crop.node_lai[node] += new_lai
    crop.nodes += min(new_nodes, new_leaves)
    crop.leaves += new_leaves
    crop.lai += new_lai
    return new_lai


@process
def surplus_leaf_mass(new_mass: float, new_lai: float) -> float:
    """Mass beyond that of the thickest leaves (18,000 mm²/g), which goes to the stem instead."""
    return max(new_mass - new_lai / (18000 * M2_PER_MM2), 0.0)
