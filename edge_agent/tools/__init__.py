"""Tools, packs and skills: declaring, loading, choosing and running them."""
