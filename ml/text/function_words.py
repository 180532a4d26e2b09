"""The English words that name nothing, and that symbols such as the genes Was and Not must not be confused with."""

_WORDS = """
    a all also am an and any are as at be been but by can did do does for from had has have he her his how i if in into
    is it its less may no nor not of off on or our out per plus she so than that the their then these they this thus to
    up us via was we were who will with yes yet
"""
FUNCTION_WORDS = frozenset(_WORDS.split())
