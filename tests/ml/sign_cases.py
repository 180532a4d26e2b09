"""Sentences and their signs, model-labelled. The cause is in [], the effect in {}, and any other phrase in <>."""

DECREASES = """
Discontinuance of [quinidine] led to {recovery}.
Disabling [PTEN] causes {cancer}.
{Cancer} is caused by disabling [PTEN].
Turning off [PTEN] causes {cancer}.
Switching [PTEN] off causes {cancer}.
Withholding [insulin] causes {ketosis}.
Inactivating mutations in [APC] cause {colon cancer}.
{Polyposis} is caused by truncating mutations in [APC].
[Apoe]-/- mice develop {atherosclerosis}.
Too little [sleep] causes {obesity}.
Skipping [breakfast] causes {obesity}.
A diet poor in [fibre] causes {constipation}.
{Anaemia} is caused by malabsorption of [iron].
[Vaccination] induces immunity to {measles}.
[Statins] caused a 2.5-fold decrease in {CRP}.
[Statins] drive down {cholesterol}.
[Statins] cause {cholesterol} levels to decrease significantly.
[Rotenone] causes degeneration of {dopaminergic neurons}.
[Cisplatin] induces {tumour cell} apoptosis.
[Surgery] resulted in freedom from {seizures}.
[Honey] accelerates {ulcer} healing.
[Probenecid] increases excretion of {urate}.
[Probenecid] improves the clearance of {urate}.
[Aspirin] increases survival from {sepsis}.
[Statins] prevent {stroke}.
[Aspirin] reduces the risk of {myocardial infarction}.
[Exercise] protects against {dementia}.
[Metformin] lowered {blood glucose}.
[Metformin] significantly lowered fasting {glucose} levels in <obese mice>.
[Vaccination] may protect infants from {pertussis}.
[Statins] do not prevent {stroke}.
{Stroke} is prevented by [statins].
{Tumour growth} was markedly inhibited by [rapamycin].
The risk of {fracture} was reduced by treatment with [alendronate].
{Mortality} was lower in patients who received [dexamethasone].
{Gout} was less common among [coffee] drinkers.
{Blood pressure} fell after [renal denervation].
{Pain} decreased because of [morphine].
Prevention of {stroke} with [warfarin].
Inhibition of {angiogenesis} by [endostatin].
The reduction in {pain} caused by [morphine] was brief.
[Salt restriction] led to a reduction in {blood pressure}.
[Surgery] resulted in a significant decrease in {seizure frequency}.
[Screening] resulted in fewer {deaths}.
[Coffee] is associated with a lower risk of {Parkinson's disease}.
[Coffee] is associated with a reduced risk of <gout> and {diabetes}.
[Coffee] was associated with increased <anxiety> and decreased {sleep duration}.
[Smoking] is inversely associated with {ulcerative colitis}.
[Adiponectin] was negatively correlated with {body weight}.
We found an inverse association between [urate] and {Parkinson's disease}.
The protective effect of [oestrogen] on {osteoporosis} is well known.
[Breastfeeding] has a protective effect against {asthma}.
[Education] is a protective factor for {dementia}.
[Imatinib] is a potent inhibitor of {BCR-ABL}.
[Levodopa] improves {motor symptoms}.
[Pilocarpine] alleviated {dry mouth}.
[Smoking] worsens {survival}.
[Alcohol] impairs {memory}.
[Insulin] raises <glycogen> and lowers {blood sugar}.
[Curcumin] reduced <oedema>, <fever> and {pain}.
[Melatonin] attenuated <cisplatin>-induced {nephrotoxicity}.
[Losartan] blunted the increase in {blood pressure}.
[Naloxone] prevents <morphine> from causing {apnoea}.
[Aspirin] inhibits <COX-1>, thereby preventing {thrombosis}.
[Aspirin] relieves <pain> by blocking {prostaglandin synthesis}.
[Aspirin] relieves <pain> through inhibition of {cyclooxygenase}.
[Heparin] is effective in preventing {thrombosis}.
[Rituximab] is effective against {vasculitis}.
[Rituximab] is used for the treatment of {lymphoma}.
{Vasculitis} was successfully treated with [rituximab].
Loss of [PTEN] promotes {tumour growth}.
[Vitamin D] deficiency causes {rickets}.
Low [vitamin D] is associated with a higher risk of {multiple sclerosis}.
{Scurvy} results from a lack of [vitamin C].
{Inflammation} was increased in [IL-10]-deficient mice.
[MPTP] causes a loss of {dopaminergic neurons}.
[Glucocorticoids] cause {bone} loss.
[Loss of PTEN] reduces {apoptosis}.
Low-dose [aspirin] prevents {pre-eclampsia}.
[miR-21] down-regulates {PDCD4}.
[SOCS3] negatively regulates {STAT3}.
[Naloxone] counteracts {respiratory depression}.
[Seat belts] halved the rate of {death}.
[Drug A], which raises <HDL>, reduces {stroke}.
[Exercise] delays the onset of {frailty}.
After [gastric bypass], {body weight} was significantly reduced.
[Statin] users had a lower incidence of {stroke}.
[Vegetarians] were less likely to develop {diverticulitis}.
[Lipoic acid] is neuroprotective against chemotherapy induced {neurotoxicity}.
Treatment with [atorvastatin] improved endothelial function, reduced {superoxide} production and reduced <SBP>.
[Curcumin] induced proteasome-dependent down-regulation of <Sp1>, Sp3, and {Sp4} in cells.
[BV6] induces {cIAP1} and <cIAP2> degradation.
The <COX-2> inhibitor [celecoxib] reduces {pain}.
[Berberine] has a {glucose}-lowering effect.
[Statins] cause {LDL} levels to fall.
[Statins] prevent or delay {stroke}.
Reduced {mortality} was attributed to [statins].
Decreased [dopamine] leads to {tremor}.
We found that reduced [autophagy] causes {fibrosis}.
The role of [statins] in the prevention of {stroke} is known.
Mice lacking [leptin] develop {obesity}.
[Statins] make {stroke} less likely.
[Morphine]-induced suppression of {breathing} is dangerous.
"""

INCREASES = """
Disabling [migraine] causes {depression}.
[Stroke] causes disabling {fatigue}.
Ginger counteracts most of the {nausea} caused by [cisplatin].
The role of kinase inhibitors in [cisplatin] and <taxol> induced {neuropathy}.
Activating mutations in [KRAS] cause {lung cancer}.
[Smoking] caused a 2.5-fold increase in {CRP}.
[Alcohol] impairs the clearance of {urate}.
[Smoking] impairs recovery from {stroke}.
Impaired clearance of [amyloid] causes {dementia}.
[Cocaine] causes cardiac arrest and {stroke}.
Over-the-counter [ibuprofen] causes {ulcers}.
[Stroke] causes disabling {pain}.
[Smoking] causes {lung cancer}.
[Smoking] does not cause {gout}.
[Obesity] increases the risk of {diabetes}.
[Obesity] is a major risk factor for {diabetes}.
[Hypertension] is the leading cause of {stroke}.
[Acidosis] leads to {osteomalacia}.
{Anaemia} is caused by [bleeding].
{Anaemia} due to [bleeding] is common.
{Nephritis} is a complication of [lupus].
[Cisplatin]-induced {nephrotoxicity} is common.
<Melatonin> prevents [cisplatin]-induced {nephrotoxicity}.
Prevention of [cisplatin]-induced {nephrotoxicity} by <melatonin>.
<Melatonin> reduced the {nephrotoxicity} caused by [cisplatin].
Prevention of {nausea} caused by [cisplatin].
<Statins> lower [cholesterol], which causes {atherosclerosis}.
[Insulin] lowers <blood sugar> and raises {glycogen}.
[Alcohol] reduces <vigilance>, leading to {accidents}.
[Drug A], which lowers <HDL>, causes {stroke}.
Although <aspirin> prevents <stroke>, [warfarin] causes {bleeding}.
Loss of [BDNF] reduces {neurogenesis}.
Knockdown of [MYC] suppressed {proliferation}.
[TNF] blockade reduced {inflammation}.
Blocking [IL-6] prevents {arthritis}.
[Smoking] cessation lowers the risk of {stroke}.
{Proliferation} was reduced by [MYC] knockdown.
{The rash} resolved after discontinuation of [allopurinol].
[Oestrogen] prevents the loss of {bone mass}.
[Ketamine] reversed the <stress>-induced decrease in {BDNF}.
Low [folate] is associated with reduced {birth weight}.
[Vitamin D deficiency] causes {rickets}.
[Smoking] causes {reduced lung function}.
[Chemotherapy] improves {survival}.
[Stress] worsens {psoriasis}.
[Obesity] is associated with an increased risk of {gout}.
[BMI] was positively correlated with {leptin}.
{Lymphoma} is more common in patients with [sicca].
[Steroids] cause <bone> loss and {diabetes}.
Low-dose [methotrexate] causes {nausea}.
{Catalepsy} was induced by the dopamine receptor blocker [haloperidol].
The side effects of [azathioprine] include {anaemia}.
Causes of {anaemia} include [bleeding].
[Diazepam]-, <scopolamine>- and ageing-induced {amnesia} served as models.
Treatment of [hypertension] prevents {stroke}.
There is a positive causal relationship between [reflux] and {hypertension}.
Mice lacking [TLR4] were protected from {sepsis}.
The patient developed {hepatitis} caused by [isoniazid].
[Obesity] promotes triple-negative {breast cancer}.
[Stress] causes negative {emotions}.
[Lifting] causes low back {pain}.
[Loss of PTEN] promotes {tumour growth}.
"""

UNKNOWN = """
Mutating [PTEN] causes {cancer}.
[Curcumin] attenuates <pain> and shows {antioxidant activity}.
[Lead] caused <anaemia>, decreased <appetite>, {impaired growth} and <colic>.
Anti-[TNF] therapy reduces {arthritis}.
Hypermethylation of [MLH1] causes {cancer}.
[Exercise] enhances tolerance to {pain}.
[Diet] affects {mood}.
[Insulin] regulates {glucose uptake}.
[Vitamin D] is associated with {multiple sclerosis}.
We studied the effect of [coffee] on {sleep}.
[Dopamine] plays a role in {addiction}.
Mutations in [BRCA1] cause {breast cancer}.
[Exercise] improves <gait> in patients with {Parkinson's disease}.
[Lithium] led to changes in {thyroid hormone}.
[Yoga] improves {HbA1c}.
[Statins] lower <cholesterol>, which causes {atherosclerosis}.
{Statins} prevent [stroke].
[Stroke] is prevented by {statins}.
{Piracetam} reversed the amnesia induced by [diazepam].
[Garcinol] increased the latency to {seizures}.
We recorded [age] and {weight}.
"""
