"""The columns of a regression as scaled views of a few matrices. Side by side they would not fit in memory."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Block:
    """A matrix with each column multiplied by its `size`, and each row by its `weight`."""

    matrix: np.ndarray
    size: np.ndarray
    weight: np.ndarray | None = None

    def of_rows(self, rows: np.ndarray | slice, columns: np.ndarray | None = None) -> np.ndarray:
        values = self.matrix[rows]
        values = values * self.size if columns is None else values.take(columns, axis=1) * self.size[columns]
        if self.weight is not None:
            values *= self.weight[rows, None]
        return values

    def weighted(self, by_row: np.ndarray) -> np.ndarray:
        return by_row if self.weight is None else by_row * self.weight[:, None]


@dataclass(frozen=True, eq=False)
class ColumnBlocks:
    """Blocks side by side. Each has a column for each of the same features."""

    blocks: list[Block]

    @property
    def width(self) -> int:
        return self.blocks[0].matrix.shape[1]

    @property
    def count(self) -> int:
        return self.width * len(self.blocks)

    def of_rows(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """Some rows as one matrix: all their columns, or some in rising order."""
        if columns is None:
            return np.hstack([block.of_rows(rows) for block in self.blocks])
        owner, column = np.divmod(columns, self.width)
        return np.hstack([block.of_rows(rows, column[owner == number]) for number, block in enumerate(self.blocks)])

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        """The columns times a matrix that has a row for each of them."""
        pairs = zip(self.blocks, np.split(coefficients, len(self.blocks)), strict=True)
        return np.sum([block.weighted(block.matrix @ (block.size[:, None] * own)) for block, own in pairs], axis=0)

    def transposed_times(self, by_row: np.ndarray) -> np.ndarray:
        """The columns' products with each column of `by_row`."""
        return np.vstack([block.size[:, None] * (block.weighted(by_row).T @ block.matrix).T for block in self.blocks])

    def by_feature(self, coefficients: np.ndarray) -> np.ndarray:
        """Rows by features: each feature's part of the columns times the coefficients."""
        effects = np.zeros(self.blocks[0].matrix.shape)
        for block, own in zip(self.blocks, np.split(coefficients, len(self.blocks)), strict=True):
            effects += block.of_rows(slice(None)) * own
        return effects
