"""Offline place lookup in English and Chinese, from GeoNames."""

from edge_agent.language.atoms import simplified
from edge_agent.weather.places.lookup import Places, build_index
from edge_agent.weather.places.place import Found, Place, Unknown, Via
from edge_agent.weather.places.vocabulary import is_here

__all__ = ["Found", "Place", "Places", "Unknown", "Via", "build_index", "is_here", "simplified"]
