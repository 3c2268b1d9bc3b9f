"""How well detected boundaries agree with traced ones."""

from rings.scoring.scores import Score, pith_error_share, score

__all__ = ["Score", "pith_error_share", "score"]
