"""Forms that are also words in their own right, though the dictionary files them under another. Model-labelled."""

_ENGLISH = """
according accounting acting advanced advertising aged alarming amazing amusing annoying appalling armed arms ashes
astonishing banking bearing beginning being beloved best better binding bit blessing boarding boating boring born bound
bowling boxing bracing breeding briefing broadcasting broken building bustling camping carving casting ceiling
challenging charming civilised civilized clearing climbing clothes clothing coating colored coloured commons compelling
complicated computing concerned concerning confused confusing convincing cooking corps covering crossing crowded cunning
customs cutting cycling damages dancing daring data dated dealing dedicated delighted demanding depressed detailed
determined developing devoted dining disappointed distinguished diving dove drawing dressing drunk dwelling earnings
economics elder eldest embarrassed embarrassing encouraging ending engaged engineering engraving entertaining ethics
evening excited exciting exhausted experienced farming fascinating feeling fencing filling finding fishing fitting
flooding following footing found founding framing frightened frightening frozen funding further gambling gaming
gardening gathering gifted glasses goods graphics greens greeting ground grounds handling hanging heading healing
hearing heating hiking housing hunting inspiring interested interesting jeans knitting landing lasting later leading
learning least leaves left lighting limited lining listing lives living lodging loving mailing manners manufacturing
marketing married mathematics meaning means media meeting mining missing mixed modeling modelling morning news nursing
odds offering opening opera organised organized packaging painting pants parking people physics planning pleased
pleasing plumbing politics premises printing proceedings processing programming promising publishing quarters racing
ranking rating reading reasoning recording refined refreshing related relations relaxed remains rent reserved retired
riches rose rowing ruling sailing satisfied saving savings saw scared schooling screening seasoning setting shipping
shocking shooting shopping shorts shot singing skating skiing skilled smoking sophisticated spectacles spelling spending
spirits stairs statistics stocking striking stuffing stunning suffering surfing surprised surprising surroundings
swimming talented teaching testing thanks thinking thought timing tired touching trading training troops troubled
trousers understanding undertaking united us warming warning weaving wedding willing winding windows wiring woods
wording worried worse worst wound wounded wrestling writing
"""

HEADWORDS = {"en": frozenset(_ENGLISH.split()), "fr": frozenset({"je", "me", "tu", "te"})}
