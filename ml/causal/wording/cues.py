"""Word lists and patterns for the English that states, hedges or denies a cause.

The patterns match a delexicalised sentence. delexicalisation.py explains the placeholders A, B, O, V, F and P.
"""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def inflected(verbs: str) -> dict[str, str]:
    """Maps each form of the verbs to its ending. It also makes non-words, which are harmless as they never occur."""
    forms: dict[str, str] = {}
    for verb in verbs.split():
        for stem in (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i"):
            forms |= {stem + "ed": "ed", stem + "ing": "ing", stem + "es": "s"}
        forms |= {verb: "", verb + "s": "s"}
    return forms


CAUSAL_VERBS = inflected("""
    abolish abrogate accelerate activate affect aggravate alleviate alter ameliorate amplify attenuate augment block
    blunt boost cause compromise confer create cure damage decrease degrade delay deplete destabilise destabilize
    destroy diminish disable disrupt disturb downregulate drive dysregulate elevate elicit eliminate enable engender
    enhance erode evoke exacerbate facilitate foster fuel generate halt hamper harm hasten heighten hinder impact
    impair impede improve inactivate incite increase induce inflame inflict influence inhibit initiate injure
    instigate intensify irritate kill lengthen lessen lower mediate mitigate modify modulate obstruct occlude
    perpetuate perturb potentiate precipitate predispose prevent produce prolong promote prompt protect provoke raise
    reactivate reduce regulate relieve restore reverse sensitise sensitize shorten slow spark stimulate strengthen
    suppress trigger undermine upregulate weaken worsen
""") | {"drove": "ed", "driven": "ed"}
# Verb forms that are often adjectives, as in "had increased pain".
ADJECTIVAL = words("altered decreased delayed diminished elevated enhanced impaired improved increased prolonged")
ADJECTIVAL |= words("lower raised reduced decreasing increasing worsening")
# Verbs that are not causal. They only help to find where a clause starts.
OTHER_VERBS = inflected("""
    appear arise become complicate contribute correlate demonstrate develop exhibit experience explain fail find give
    include indicate interfere lead observe occur persist play predict remain resolve respond result reveal seem show
    stem suffer suggest underlie
""") | dict.fromkeys(["arose", "became", "found", "gave", "led", "presented"], "ed")
BE = words("am are be been being is was were")
HAVE = words("had has have having")
MODALS = words("can could did do does may might must shall should will would")
AUXILIARIES = BE | HAVE | MODALS
DETERMINERS = words("a an any each her his its no our some the their")
PREPOSITIONS = words("after among at between by during following for from in of on than upon with within without")
ADVERBS = words("again also always even ever further however itself neither never not often still then thus yet")

_FEW = r"(?:[^\sAB,;]+ ){0,5}?"
_AGENT = r"(?:causes?|triggers?|inducers?|drivers?|determinants?|mediators?|a?etiolog(?:y|ies)|sources?|reasons?)"
_OUTCOME = r"(?:results?|consequences?|sequelae?|effects?|adverse (?:events?|reactions?)|products?)"
_INFLUENCE = r"(?:effects?|impacts?|influences?|roles?|contributions?)"
_CAUSAL = r"(?:causal|causative|a?etiologic(?:al)?|precipitating|contributing|contributory|triggering)"
_BECAUSE = (
    r"because|(?:due|owing|secondary|thanks|consequent|attributable) to|on account of|as a \w*(?:result|sequence)"
)

# The cause is written first.
FORWARD = _any_of(
    r"F|(?:lead(?:s|ing)?|led|contribut\w+|conducive|rise) (?:\w+ly |in part )?to|(?:result|culminat)\w* (?:\w+ly )?in",
    r"responsible for|account(?:s|ed|ing)? for|to blame for|(?:bring\w*|brought) (?:about|on)(?! by)"
    r"|sets? off|g[ai]ves? off",
    rf"underl(?:ies|ie|ay)|explain(?:s|ing|ed)?(?! by)|interfer\w+ with|{_AGENT} (?:of|for)|{_CAUSAL}|causally",
    rf"{_INFLUENCE} (?:on|upon)|(?:role|part|implicated|culprit) in|{_OUTCOME} (?:such as|including|like|V includes?)",
    r"(?:toxic|harmful|damaging|protective) (?:to|against)|(?:makes?|made|renders?) (?=B)|, so(?! far)",
    r"therefore|thereby|hence|consequently|as a (?:result|consequence)(?! of)|(?:is|was) why",
)
# The effect is written first.
BACKWARD = _any_of(
    rf"(?:P|explained|accounted for|brought (?:about|on)|set off) {_FEW}(?:by|through|via)|{_BECAUSE}|causally",
    r"(?:result\w*|aris\w+|arose|stem\w*|originat\w+) (?:\w+ly |in part )?from|(?:die[sd]?|dying) (?:of|from)",
    rf"(?:attributed|ascribed|traced) (?:\w+ly )?to|blamed on|{_OUTCOME} of|in (?:response|reaction) to",
    rf"depend(?:s|ed|ent|ing)? (?:on|upon)|(?:{_AGENT}|culprit)(?: of which)? V",
)
# Constructions around the pair, for when no cue lies between A and B: "the effects of A include B".
FORWARD_FRAME = _any_of(
    rf"(?:{_BECAUSE}) {_FEW}A(?! -) [^B]*, [^B]*B|{_INFLUENCE} of [^AB]*A {_FEW}(?:on|upon|in|to) [^B]*B",
    rf"{_OUTCOME} of [^AB]*A {_FEW}(?:V (?:\w+ )?(?:is|are|was|were|be|includes?|included)|such as|including) [^B]*B",
    rf"{_CAUSAL} \w+ (?:between|of) [^AB]*A [^B]*B"
    rf"|A [^B]*B {_FEW}(?:causally|V (?:\w+ )?(?:result(?:s|ed)?|ensued)(?= \W|$))",
)
BACKWARD_FRAME = _any_of(
    rf"{_AGENT} (?:of|for) [^AB]*A {_FEW}"
    r"(?:V (?:\w+ )?(?:is|are|was|were|be|been|includes?|included)|such as|including|:)",
    rf"(?:induc|inhibi|reduc|suppress|activa|stimula|preven|promo|exacerba|aggrava)\w+ (?:of|in) {_FEW}A {_FEW}by",
    rf"{_CAUSAL} \w+ between [^AB]*A [^B]*B|to F {_FEW}A , [^B]*B|B - F|(?:that|which) {_FEW}B V (?:\w+ ){{0,2}}F",
    rf"B {_FEW}(?:V|as|being) {_FEW}"
    rf"(?:(?:the|a|its) (?:\w+ ){{0,2}}(?:cause|culprit|trigger)(?! of O)|{_CAUSAL}|causally)",
    # "A from B", unless B only describes a noun: "sera from lupus patients".
    r"(?<!guish )(?<!tiate )A (?:V )?(?:comes? |came |derived )?from "
    r"(?:(?:the|an?|O|and|or|,) )*B(?= \W| V| and| in|$)",
    rf"B V {_FEW}(?:responsible(?! for)|to blame|implicated|F (?:it|this|them))",
)
ASSOCIATIVE = _any_of(
    r"(?<!causally )(?:associat\w+|correlat\w+|link(?:s|ed)?|related|relations?(?:hips?)?|connected|tied to)",
    r"predict\w*|risk (?:- )?factors?|(?:bio)?markers? (?:of|for)|complicated by|complications? of|manifest\w+",
    r"(?:more|less) (?:common|frequent|prevalent|likely|often)(?:ly)? (?:\w+ )?(?:in|among|to (?:have|develop))",
    r"present(?:s|ed|ing)? (?:with|as)|characteri[sz]ed by|accompan\w+|co ?(?:- )?(?:exist|occur|morbid)\w*",
    r"(?:in|among) (?:\w+ ){0,2}(?:patients?|people|subjects|individuals|children|adults|women|men|those) with",
    r"(?:features?|signs?|symptoms?|hallmarks?) of(?! [AB]$)|coincid\w+|concomitant\w*|involved in",
)
# These are associative too, but are too common to count in `has_cue`.
CIRCUMSTANCE = _any_of(
    r"(?:after|following|during|while|when|despite|before) (?!\w+ed )[^,VFP]*B|followed by",
    # A test that "led to the diagnosis of B" did not cause B.
    r"(?:diagnos[ie]s|detection|discovery|identification|suspicion) (?:of|for|in) (?:[a-z]+ ){0,2}B",
)

_RULE_OUT = r"(?:exclude[ds]?|ruled? out|rules out|dismiss(?:ed)?|discount(?:ed)?)"
# Wording with a negative word that only hedges a claim: "cannot be ruled out".
PSEUDO_NEGATION = _any_of(
    rf"(?:not|never|unable to|impossible to) (?:(?:be|been|yet|possible|able|to|\w+ly) )*{_RULE_OUT}",
    r"not (?:always|impossible|unlikely|implausible|inconceivable)",
    r"not (?:(?:yet|well|been|be|\w+ly) )*(?:clear|certain|sure|known|established|proven|studied)(?! to)",
)
# Wording that looks like a negation or a hedge, and is neither. It is cut out, so it must never match A or B.
FALSE_CUE = _any_of(
    r"not (?:the )?(?:only|just|merely|solely|sole|exclusively|least|limited to|to mention)",
    r"not (?:an? )?(?:uncommon|infrequent|unusual|rare|surprising|unexpected)(?:ly)?",
    r"(?:no|little|without|beyond) (?:a |any )?(?:doubt|question|surprise|wonder)|no (?:less|fewer|more) than(?= \d)",
    r"(?:no|not|never) -|never (?=smok)|no \. \d+|no matter|or not|with (?:or|and) without|not otherwise specified",
    r"(?:if|when|unless) not (?:\w+ly )?\w+ed(?! by [AB]| (?:with|to) [AB])|if not (?:all|most)",
    r"(?:not|never) (?:been )?(?:previously (?:been )?(?:reported|described)"
    r"|(?:reported|described|observed) (?:previously|before))"
    r"(?! to| as| with| in)",
    # This describes the patients: "those not previously exposed to O".
    r"(?:not|never) (?:previously|formerly) (?:exposed|treated|vaccinated|immuni[sz]ed|infected|diagnosed|given)"
    r"(?! (?:to |with |against )?[AB](?! [AB]))",
    r"no (?:[a-z]+ ){0,2}history|(?:no|rule[sd] out|excluded) other (?:[a-z]+ ){0,3}"
    r"(?:causes?|explanations?|a?etiolog\w+)",
    r"may (?:of |, )?\d+|(?:in|of|since|until|from|to|and) may(?= [,.]| and| to)|as (?:[a-z]+ ){1,2}as possible",
)
# "Eliminated as a cause" means "ruled out", whereas "eliminated the pain" lowers it.
ELIMINATED = re.compile(
    r"\b(?:eliminate[ds]?|discard(?:s|ed)?|cleared)"
    rf"(?= (?:[^\s,;]+ ){{0,4}}?as (?:[a-z]+ ){{0,3}}(?:{_AGENT}|culprits?|explanations?|factors?|agents?)\b)"
)
_LINK_NOUN = r"(?:evidence|proof|support|effects?|impact|influence|associations?|correlations?|relation\w*|link|role)"
_REJECTED = (
    r"rul(?:e[ds]?|ing) out|refut\w+|disprove[dns]?|reject(?:s|ed)?|debunk\w*|discredit\w*|dismiss(?:e[ds])?|dispel\w*"
    r"|(?:been|was|were) retracted|baseless|groundless|fallacy|exonerat\w+|negate[sd]? that"
    r"|contradict(?:s|ed)?|unlikely|improbable|implausible|inconceivable"
)
_LIST = r"(?:(?:any|a|an|the|significant|apparent|obvious|further|O|or|and|,) )*"
NEGATION = _any_of(
    r"not|(?<!with )no|never|neither|nor|none|nothing|nobody|hardly|scarcely|rather than|instead of|as opposed to",
    rf"fail(?:s|ed|ing|ure)? to|(?:unable|insufficient|inability) to|incapable|ineffective|impossible|{_REJECTED}",
    r"un(?:related|associated|correlated|connected|linked|affected|changed|altered|influenced|explained by)",
    r"(?:independent(?:ly)?|regardless|irrespective) of|[AB] - independent|non - [AB] -|from F",
    r"non ?(?:- )?(?:significant(?:ly)?|causal)|insignificant(?:ly)?"
    r"|wrongly|falsely|mistakenly|incorrectly|erroneously",
    rf"(?:lack(?:s|ed|ing)?(?: of)?|absence of|little|scant|insufficient|negligible|zero|null|without|with no) "
    rf"(?:\w+ ){{0,2}}{_LINK_NOUN}",
    rf"(?:without|with no|absence of|free of|except(?: for)?|unlike|in contrast to|other than) {_LIST}[AB](?! V \w+ F)",
    r"without (?:\w+ly |ever )?(?:F|leading|resulting|contributing|giving|being)|with no (?:\w+ )?(?:increase|change)",
    rf"without (?:\w+ ){{0,2}}(?:increase|change|reduction|signs?)"
    rf"|{_RULE_OUT} {_FEW}(?:[AB] )?as|exclude[ds]? (?:an?|that)",
    r"(?:evidence|argue[sd]?|arguing|speaks?) against|den(?:y|ies|ied) that|myth|misconception|false that|untrue",
    r"(?:inconsistent|incompatible|at odds) with|spar(?:e[sd]|ing)|far from|devoid of|all (?:\w+ )?but [AB]",
    r"barely|ceased? to|stopped F|(?:did|do|does) little to|zero (?:cases?|episodes?) of",
    r"(?:contrary to|challeng\w+) the (?:\w+ )?(?:belief|view|idea|notion|claim|hypothesis) that",
    r"lack(?:s|ed|ing)? (?:the|any) (?:ability|capacity|potential)|(?:wrong|incorrect|a mistake) to",
)
# A negation of the link that comes after the pair: "An effect of A on B was not found."
LATE_NEGATION = _any_of(
    r"(?:not|never|failed to) (?:(?:be|been|have|yet|V|\w+ly) )*(?:found|observed|seen|detected|shown|demonstrated"
    r"|confirmed|supported|replicated|reported|noted|identified|evident|apparent|present|significant|occur(?:red)?"
    r"|develop(?:ed)?|exists?|true|hold|the case|likely|reach|borne out|substantiated|causal)",
    r"(?:not (?:\w+ly )?|un)(?:associated|correlated|related|linked|connected)(?! (?:with|to) (?!each|one another))",
    r"(?:not|never) (?:\w+ ){0,4}(?:F (?:it|this|them)|the cause|a cause|responsible|to blame|implicated|B - F)",
    rf"(?:no|little|without) (?:\w+ ){{0,2}}{_LINK_NOUN}(?! (?:on|with|in) O)"
    rf"|{_REJECTED}|excluded|absent|false|a myth|wrong",
    r"(?:is|are|was|were) (?:still )?lacking",
    r"(?:do|does|did) not(?= [.,;]|$)|failed to do so",
    r"non ?(?:- )?significant|insignificant|unfounded|unsupported|negligible|independent(?! of O| \w+s?\b(?<!of))",
)
# Wording that says that B did not change: "A raised O, but B was unchanged".
UNAFFECTED = re.compile(
    r" (?:(?:and |or |, )+O )*(?:V )?(?:(?:is|are|was|were|remain\w*|did|do|does|\w+ly) )*"
    r"(?:un(?:affected|changed|altered|harmed)|intact|spared|(?:playing|having) no"
    r"|not (?:\w+ly )?(?:[FP]|changed?|differ|rise|occur))\b"
    r"(?! (?:by|with|in) O)"
)
# A denial that may follow any claim: "A raised B in none of them", "..., but this was ruled out".
TRAILING_DENIAL = re.compile(
    r"^ (?:\? no\b|in (?:none|neither|no|0(?= of))\b"
    r"|(?:(?:,|and|or|O|by|from|to|fold|\d+(?: \. \d+)?) )*(?<!O , )not significant(?= [.,;]|$)"
    r"|(?:, )?(?:but |although |though |albeit )?(?:not |non ?(?:- )?)(?:statistically )?"
    r"significant|[^AB]*\b(?:but|however|although|though|yet) (?:, )?(?:this|that|it|they|the (?:effect|link|increase))"
    rf" (?:\w+ )?V (?:\w+ ){{1,3}}"
    rf"(?:not(?: be| been)?(?: confirmed| significant| so| the case| true| [.;]|$)|{_REJECTED}))"
)

# "Can" is left out: "A can cause B" reports that it happens, in some, and not that the writer is unsure.
HEDGE = _any_of(
    r"may|might|could|would|maybe|perhaps|possibl[ey]|possibility|probabl[ey]|likely|potential(?:ly)?|putative(?:ly)?",
    r"suggest\w*|suspect\w*|suspicion|presum\w+|plausibl[ey]|conceivabl[ey]|apparently|reportedly|supposed(?:ly)?",
    r"alleged(?:ly)?|purported(?:ly)?|thought|think|believe[ds]?|belief|assum\w+|hypothes\w+|postulat\w+|speculat\w+",
    r"propos\w+|theor(?:y|i[sz]ed)|appear(?:s|ed)? (?:to|that)|seem\w*|considered|felt to|implicated|candidate",
    r"impl(?:y|ies|ied)|whether|unclear|uncertain|unknown(?! (?:cause|a?etiology|origin|mechanism))|unproven",
    r"controversial|debated?|doubt\w*|questionable|speculative|inconclusive|consistent with|remains? to be|claimed",
    r"(?:argue[sd]?|contends?|claims?|notion|idea|view|assertion|concerns?|fears?|feared) that",
)
# A study's aim is no finding: "we examined the effect of A on B".
STUDY_AIM = _any_of(
    r"(?:aims?|objectives?|purpose|goal)(?! :)|aimed|sought",
    r"investigat(?:e[sd]?|ing)|examin(?:e[sd]?|ing)|explor(?:e[sd]?|ing)",
    r"evaluat(?:e[sd]?|ing)|assess(?:e[sd]|ing)?|studied|tested|analy[sz]ed?|compared(?! (?:with|to))",
    r"(?:not (?:\w+ )?|poorly |incompletely )understood|(?:needed|required|warranted) to (?:confirm|show|prove)",
    r"to (?:determine|study|test|clarify|establish|elucidate|identify|compare|verify|estimate|ascertain)",
)
# These presuppose what follows, so a negation before them does not deny it: "no cure for A-induced B".
PRESUPPOSITION = _any_of(
    rf"F|P|{_BECAUSE}|treat(?:s|ing)?|manag\w+|respond\w*|remov\w+|cure|antidote|mechanisms?|pathogenesis|against",
    r"(?:treatments?|therap(?:y|ies)|prophylaxis|prevention|tests?|models?|protection) (?:of|for|from)|effects? on",
    r"(?:useful|effective|beneficial|role) (?:in|for)|to (?:diagnose|detect)|(?:interventions?|markers?) for",
)

_LETTERS = re.compile(r"[^\W\d]+")
_CUE_PHRASES = re.compile("|".join(each.pattern for each in (FORWARD, BACKWARD, ASSOCIATIVE)))


def has_cue(text: str) -> bool:
    """Whether a sentence has any causal or associative wording at all."""
    words = _LETTERS.findall(text.lower())
    return not CAUSAL_VERBS.keys().isdisjoint(words) or bool(_CUE_PHRASES.search(" ".join(words)))
