"""Offline place lookup in English and Chinese, from GeoNames."""

from edge_agent.weather.places.lookup import Places, build_index
from edge_agent.weather.places.place import Found, Place, Unknown
from edge_agent.weather.places.vocabulary import is_here

__all__ = ["Found", "Place", "Places", "Unknown", "build_index", "is_here"]
