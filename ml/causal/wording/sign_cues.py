"""The English words that say whether a thing goes up or down. signs.py works out what each one applies to."""

import re
from enum import Enum, auto

from ml.causal.wording.cues import ADJECTIVAL, inflected, words


class Change(Enum):
    UP = auto()
    DOWN = auto()
    # These depend on the thing: to improve survival raises it, and to improve pain lowers it.
    BETTER = auto()
    WORSE = auto()
    # A fall that is good for the body, so impairing it raises the thing: "impairs the clearance of B".
    CLEARED = auto()
    # It changes, and the word does not say how.
    UNSTATED = auto()


_VERBS = {
    Change.UP: """accelerate activate amplify augment boost cause confer create double drive elevate elicit enable
        engender enhance evoke facilitate foster fuel generate hasten heighten incite increase induce inflict initiate
        instigate intensify lengthen maintain mediate overexpress perpetuate potentiate precipitate predispose preserve
        produce prolong promote prompt provoke raise reactivate sensitise sensitize spark stimulate strengthen sustain
        trigger triple upregulate""",
    Change.DOWN: """abate ablate abolish abrogate alleviate antagonise antagonize attenuate avert avoid block blunt
        combat counteract curb cure curtail dampen deactivate decline decrease degrade delay delete deplete depress
        destroy diminish disappear discontinue downregulate ease eliminate eradicate erode forestall halt halve hamper
        hinder impede inactivate inhibit kill lessen limit lower minimise minimize mitigate neutralise neutralize
        obstruct offset omit oppose postpone preclude prevent protect reduce regress relieve remove repress resolve
        restrain restrict retard reverse scavenge shorten shrink silence skip slash slow stop subside suppress weaken
        withdraw withhold""",
    Change.BETTER: "ameliorate benefit correct heal improve normalise normalize rescue restore",
    Change.WORSE: "aggravate compromise deteriorate exacerbate harm impair undermine worsen",
    Change.UNSTATED: """affect alter change damage destabilise destabilize disrupt disturb dysregulate impact influence
        injure modify modulate mutate perturb predict regulate""",
}
_OTHER_WORDS = {
    Change.UP: """accumulation activation activator agonist agonists elevation elevations enhancement excess excessive
        greater high higher increment inducer induction longer more overexpression potentiation prolongation promotion
        rise rises stimulation stimulatory upregulation""",
    Change.DOWN: """ablation abolition absence abstinence alleviation antagonism antagonist antagonists antidote
        attenuation avoidance blockade blocker blockers cardioprotective cessation decrement deficiencies deficiency
        deficient deficit deficits degradation deletion depletion deprivation destruction disappearance discontinuance
        discontinuation downregulation drop eradication fall fewer freedom haploinsufficiency inactivation inadequate
        inhibition inhibitor inhibitors inhibitory insufficiency insufficient inverse inversely knockdown knockout ko
        lack lacking less loss low lowest malabsorption mitigation neuroprotection neuroprotective neutralisation
        neutralization null preventative prevention preventive prophylaxis protective quitting reduction reductions
        regression relief remission removal repression repressor resolution restriction reversal scarcity shortage
        shorter shortfall sirna slower smaller suppression suppressive suppressor withdrawal""",
    Change.CLEARED: "breakdown catabolism clearance elimination excretion protection",
    Change.BETTER: "amelioration beneficial better improvement improvements recovery restoration",
    Change.WORSE: """adversely aggravation deleterious deterioration detrimental exacerbation harmful impairment poor
        poorer worse""",
    Change.UNSTATED: """abnormal abnormalities alteration alterations antibodies antibody defect defects disruption
        dysfunction dysregulation hypermethylation hypomethylation injury latency methylation modulation modulator
        mutant mutation mutations polymorphism polymorphisms regulation regulator resilience resistance threshold
        tolerance variant variants variation""",
}
# Each form of a verb, and its ending.
VERBS = inflected(" ".join(_VERBS.values())) | dict.fromkeys(["fell", "rose", "dropped", "drove", "driven"], "ed")
CHANGES = {form: change for change, verbs in _VERBS.items() for form in inflected(verbs)}
CHANGES |= {word: change for change, listed in _OTHER_WORDS.items() for word in listed.split()}
CHANGES |= dict.fromkeys(["fell", "dropped"], Change.DOWN) | dict.fromkeys(["rose", "drove", "driven"], Change.UP)
# In "prevention of rash caused by B", B causes the rash. In "reduction in pain caused by B", it causes the reduction.
INTERVENTIONS = words("""
    alleviation amelioration attenuation mitigation prevention prophylaxis protection protective recovery relief
    resolution reversal
""")

# Nouns for a drug that changes something.
_AGENTS = words("activator agonist antagonist blocker inducer inhibitor repressor suppressor")
AGENTS = _AGENTS | {f"{each}s" for each in _AGENTS}

_DYING = "(?:apoptosis|arrest|atrophy|death|degeneration|lysis|necrosis)"
# Wording of several words, each with the one word that signs.py reads in its place. "Yields" is any wording by which
# the first brings about the second, "owing" the other way round, and "linked" joins the two with no sign.
REWORDINGS = [
    (re.compile(rf"(?<!\w)(?:{pattern})(?!\w)"), replacement)
    for pattern, replacement in (
        (r"(up|down) (?:- )?(?:[FP] )?regulat(\w+)", r"\1regulat\2"),
        (r"knock(?:ed|ing)? (?:- )?(?:out|down)|loss - of - function", "loss"),
        (r"(?:(?:turn|switch|shutt)ing (?:off|down)|losing)(?= (?:the )?[AB])", "loss of"),
        (r"(?:turn|switch|shutt)ing(?= (?:the )?[AB] (?:off|down))", "loss of"),
        (r"(?:loss|(?:F )?(?:inactivating|disabling)|truncating|nonsense|null) (?:mutations?|variants?)", "loss"),
        (r"(?:gain - of - function|(?:F )?activating) (?:mutations?|variants?)", "excess"),
        # A drug that blocks it, or an autoantibody.
        (r"anti - ([AB])(?! antibod)", r"\1 antibodies"),
        (r"(?:neutrali[sz]ing|(?:F )?blocking) antibod(?:y|ies) (?:against|to)", "blockade of"),
        (r"too little|(?<!is )(?<!was )(?<!are )(?<!were )(?:poor|low) in(?= [AB])", "lack of"),
        (r"(?:not taking|failure to take)(?= A)", "lack of"),
        # Only next to A or B, since elsewhere these words name an illness: "cardiac arrest and B".
        (rf"{_DYING}(?= of (?:the )?[AB])|(?<=[AB] )(?:{_DYING}|- -)", "loss"),
        (r"(?:F )?(?:drives?|drove|br(?:ing|ought)s?|push(?:es|ed)?) down", "F lowers"),
        (r"(?:shields?|rescue[sd]?) (?:\w+ )?from|counter(?:s|ed)|(?:F )?disables", "F lowers"),
        (r"immunity (?:against|to)|resistance against|(?:survival|recovery) from", "protection against"),
        (r"time (?:to|until)(?= (?:first )?B)", "latency to"),
        (r"preventable (?:by|with)", "P prevented by"),
        # A decimal point ends no clause.
        (r"\d+ \. \d+", "1"),
        # At the start of a clause, delexicalisation mistakes the adjective of "decreased A causes B" for a verb.
        (rf"(?:^|(?<=that )|(?<=[,:;] ))(?:V )?[FP] ({'|'.join(sorted(ADJECTIVAL))})(?= (?:[a-z]+ ){{0,3}}A)", r"\1"),
        (
            r"(?<=B )(?:levels? )?to (?:[FP] )?(?:fall|drop|decrease|decline|shrink|regress)(?! the| [OB]| \w+ [OB])",
            "loss",
        ),
        (r"V (?:\w+ly )?develop(?:s|ed)?", "V yields"),
        # These describe a thing, and do not change it.
        (r"(?:low|high)(?:er)? (?:- |\w+ )?(?:doses?|dosage|grade|density|molecular|frequency|income|intensity)", ""),
        (r"low(?:er)?(?= back| limb| extremit| urinary| respiratory| motor)|(?:more|less) than|all - (?:F )?cause", ""),
        (r"(?:O|[a-z]\w*) - (?:[FP] )?(?:lowering|reducing|limiting|free)|(?:one|two) or more|more \w+ly", ""),
        (rf"(?:{'|'.join(sorted(AGENTS))})(?: ,)?(?= [AB])", ""),
        (r"(?<=[AB] - )(?:, \w+ - )*(?:, )?(?:and|or) (?:O|[a-z]\w*) -", ""),
        (r"((?:against|F \w+|from|of)(?: the)?) (?:O|[a-z]\w+) (?:V )?(?:F )?(?:induced|evoked)(?= B)", r"\1"),
        (r"(?<=[AB] )(?:, \w+ )*(?:and|or) \w+ (degradation|depletion|inhibition|downregulation)", r"\1"),
        (r"(?:O|[a-z]\w*|\d+) - (?:V )?(?:[FP] )?(?:induced|mediated|evoked|stimulated|related|associated)", ""),
        (r"(?:negative(?:ly)?|adverse(?:ly)?) (?:V )?(?:[FP] )?(?:affect|impact|influenc)\w*(?: on)?", "F worsens"),
        (r"(?:positive(?:ly)?|favou?rabl[ey]) (?:V )?(?:[FP] )?(?:affect|impact|influenc)\w*(?: on)?", "F improves"),
        (r"(?:negative|adverse) effects? on", "F worsens"),
        (r"(?:positive|favou?rable) effects? on", "F improves"),
        (r"negative(?:ly)? (?:[FP] )?(?:regulat|modulat)\w+|interfer\w+ with|(?:guards?|defends?) against", "F lowers"),
        (r"(?:wards?|staves?) off|(?:cuts?|cutting)(?= the| B)|treat(?:s|ing)?|vaccin\w+ against", "F lowers"),
        (
            r"(?:effective|efficacious|efficacy|useful|active|activity) (?:against|for|in)(?! (?:F )?\w+ing\b)",
            "F lowers",
        ),
        (r"(?:treatments?|therap(?:y|ies)|management|remedy|control) (?:of|for)(?= (?:\w+ )?[AB])", "relief of"),
        (r"who V (?:\w+ )?(?:given|received|took|taking|treated with)|who (?:received|took|used)", "given"),
        (r"(?<=A )V (?:\w+ ){1,3}treated with|respond(?:s|ed)? (?:\w+ )?to(?= B)", "V P relieved by"),
        (r"positive(?:ly)? (?:[FP] )?(?:regulat|modulat|associat|correlat|relat|link)\w+", "yields"),
        (r"positive causal (?:effect|association|relationship|link)s?|causal (?:driver|factor)s?", "yields"),
        (r"(negative|inverse|protective) causal", r"\1"),
        (r"protective (?:\w+ )?factors?", "F lowers"),
        (r"risk (?:- )?factors?|responsible for|accounts? for|(?:bring\w*|brought) (?:about|on)", "yields"),
        (r"(?:lead(?:s|ing)?|led|contribut\w+|g[ai]v\w+ rise|progress\w+) (?:\w+ly |in part )?to", "yields"),
        (r"(?:result|culminat)\w* (?:\w+ly )?in|underl(?:ies|ie|ying)|complicated by|present\w* (?:with|as)", "yields"),
        (r"(?:required|essential|necessary|needed) for|characteri[sz]ed by|manifest(?:s|ed|ing)? (?:as|by)", "yields"),
        (r"because(?: of)?|(?:due|owing|secondary|attribut\w+|ascribed) to|in response to", "owing"),
        (r"(?:result\w*|aris\w+|arose|stem\w*) (?:\w+ly )?from|depend\w* (?:on|upon)", "owing"),
        (r"(?:results?|consequences?|complications?|manifestations?|sequelae?) of", "owing"),
        (r"(?:side|adverse|toxic) (?:- )?(?:effects?|events?|reactions?) (?:of|to)", "owing"),
        (r"(?<=[AB] - )(?:associated|related|dependent)", "yields"),
        (r"associat\w+|correlat\w+|link(?:s|ed)?|related|relations?(?:hips?)?|accompanied", "linked"),
    )
]
LINKS = words("yields owing linked")

# Names of things that it is bad, and good, to have more of. BAD is tested first, as "memory loss" is bad.
BAD = re.compile(
    r"\w(?:itis|osis|oses|a?emia|omas?|pathy|algia|penia|uria|plegia|rrho?ea|pno?ea|kinesias?)\b|\b(?:dys|hyper|hypo)\w"
    r"|\b(?:disease|disorder|syndrome|symptom|pain|injur|damage|deficit|deficienc|impair|failure|loss|death|mortalit"
    r"|morbidit|cancer|tumou?r|infect|inflamm|fatigue|depress|anxiety|stress|resistance|diabet|obes|asthma|seizure"
    r"|epilep|stroke|dry|toxic|lesion|ulcer|dementia|decline|disabilit|insomnia|nausea|tremor|o?edema|risk|sever"
    r"|complication|headache|migraine|cough|rash|fever|lupus|eczema|psoriasis|xero|parkinson|degenerat|atroph)",
    re.IGNORECASE,
)
GOOD = re.compile(
    r"\b(?:surviv|function|quality|cogniti|memory|learning|health|performance|recovery|healing|repair|sensitivity"
    r"|tolerance|flow|secretion|strength|mobility|balance|adherence|fertility|well-?being|viability|capacity|fitness"
    r"|densit|growth|immunity|perfusion|clearance|efficacy|accuracy|abilit|integrity|production|signal|activit|sleep)",
    re.IGNORECASE,
)
