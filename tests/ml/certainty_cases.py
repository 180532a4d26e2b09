"""In these sentences [brackets] hold the cause, {braces} the effect and <angles> another phrase. Model-labelled."""

NEGATED = """
[Aspirin] was eliminated as a cause of {stroke}.
We eliminated [aspirin] as a possible cause of {stroke}.
[Ibuprofen] increased {stroke} (not statistically significant).
[Ibuprofen] increased {stroke} (p = NS).
[Ibuprofen] increased the risk of {stroke} by 5% (P = 0.4, not significant).
[Morphine] was not previously shown to cause {nausea}.
The claim that [vaccines] cause {autism} has been retracted.
It is a fallacy that [sugar] causes {hyperactivity}.
Contrary to the belief that [sugar] causes {hyperactivity}, we saw no change.
There is scant evidence that [coffee] causes {cancer}.
Evidence that [coffee] causes {cancer} is lacking.
[Coffee] was exonerated as a cause of {cancer}.
[Coffee] ceased to cause {tremor}.
[Saline] did little to reduce {pain}.
[Saline] induced {pain} in 0 of 20 patients.
[Smoking] does not cause {gout}.
[Smoking] doesn’t cause {gout}.
[SMOKING] DOES NOT CAUSE {GOUT}.
[Aspirin] did not induce {asthma}.
[Aspirin] cannot cause {asthma}.
[Aspirin] can't cause {asthma}.
[Aspirin] won't cause {asthma}.
[Aspirin] never causes {asthma}.
[Aspirin] no longer causes {asthma}.
[Aspirin] may not cause {asthma}.
[Aspirin] does not, however, cause {asthma}.
[Aspirin] does not, in most patients, cause {asthma}.
[Aspirin] does not cause, trigger or worsen {asthma}.
[Aspirin], which does not cause, trigger or worsen {asthma}, is safe.
[Aspirin] does not cause <rash>, <fever> or {asthma}.
[Aspirin] does not cause <rash>, induce <fever> or trigger {asthma}.
[Aspirin] is a drug that does not appear to cause {asthma}.
[Aspirin] has not been shown to cause {asthma}.
[Aspirin] is not known to cause {asthma}.
[Aspirin] was not associated with {asthma}.
There is no evidence that [aspirin] causes {asthma}.
There is little evidence that [aspirin] causes {asthma}.
We found no evidence, in either cohort, that [aspirin] causes {asthma}.
There is no evidence that <codeine> causes <rash> or that [aspirin] causes {asthma}.
Our data do not support the hypothesis that [aspirin] causes {asthma}.
The hypothesis that [aspirin] causes {asthma} was not supported.
It is unlikely that [aspirin] causes {asthma}.
Neither [aspirin] nor <codeine> caused {asthma}.
Neither <aspirin> nor [codeine] caused {asthma}.
Neither <aspirin>, <morphine>, nor [codeine] caused {asthma}.
[Aspirin] caused neither <rash> nor {asthma}.
[Aspirin] neither causes nor worsens {asthma}.
[Aspirin] failed to induce {asthma}.
[Aspirin] is unlikely to cause {asthma}.
[Aspirin] relieved <pain> without causing {asthma}.
[Aspirin] caused <rash> without {asthma}.
The {rash} was not due to [aspirin].
<Aspirin>, but not [codeine], causes {asthma}.
<Aspirin> but not [codeine] causes {asthma}.
<Aspirin> (but not [codeine]) causes {asthma}.
<Aspirin>, not [codeine], causes {asthma}.
[Aspirin] causes <rash> but not {asthma}.
[Aspirin] causes <rash> but not <fever>, <pain> or {asthma}.
[Aspirin] causes <rash> but does not cause {asthma}.
Although [aspirin] causes <rash>, it does not cause {asthma}.
{Asthma} was induced by <aspirin> but not by [codeine].
<Aspirin> causes {asthma}, but [codeine] does not.
<Aspirin> did not cause {asthma}, nor did [codeine].
Unlike [codeine], <aspirin> causes {asthma}.
We found no causal effect of [coffee] on {gout}.
No association between [coffee] and {gout} was found.
An effect of [coffee] on {gout} was not observed.
The association between [coffee] and {gout} was not significant.
[Coffee] and {gout} were not correlated.
[Coffee] had no effect on {gout}.
[Infection] was ruled out as the cause of the {fever}.
We excluded [infection] as a cause of the {fever}.
[Drug]-induced {hepatitis} was ruled out.
There was no evidence of [drug]-induced {hepatitis}.
None of the 20 animals suffered {seizures} as a result of [lidocaine].
In none of the patients did [aspirin] cause {asthma}.
[Aspirin] caused {asthma} in none of the patients.
{Fatigue} was independent of [anaemia].
{Fatigue} was unrelated to [anaemia].
{Fatigue} was caused by <depression> rather than [anaemia].
<Depression>, rather than [anaemia], caused the {fatigue}.
[Aspirin] caused no {bleeding}.
[Aspirin] increased {bleeding}, but not significantly.
[Aspirin] was thought to cause {asthma}, but this was not confirmed.
{Fever} developed, but [aspirin] was not the cause.
The cause of the {fever} was not [aspirin].
<Smoking> causes <cancer>, but [coffee] does not cause {gout}.
We were unable to demonstrate that [vitamin D deficiency] contributes to {fatigue}.
Contrary to earlier reports, [hydroxychloroquine] had no appreciable impact on {tear production}.
Mendelian randomisation provided no support for a causal role of [coffee intake] in {osteoarthritis}.
At no dose did [pilocarpine] provoke {bradycardia}.
{Xerostomia} could not be attributed to [medication use].
[Rituximab], while depleting <B cells>, did not improve {salivary flow}.
It has never been convincingly shown that [silicone implants] give rise to {connective tissue disease}.
The notion that [vaccination] triggers {autism} has been thoroughly discredited.
{Renal function} was not adversely affected by long-term [tenofovir].
Patients given [belimumab] were no more likely to develop {infections} than controls.
Treatment with [methotrexate] resulted in <nausea>, though not in {hepatic fibrosis}.
[EBV infection] alone is not sufficient to produce {lymphoma}.
There was no increase in {mortality} with [steroids].
{Neuropathy} was attributed to <diabetes> and not to [vasculitis].
[Smoking] made no difference to {disease activity}.
We saw {hair loss} with <cyclophosphamide>, never with [azathioprine].
Results were inconsistent with a causal effect of [BMI] on {lupus}.
Knockdown of [STAT3] abolished <proliferation> while leaving {apoptosis} unaffected.
[Aspirin] increased <bleeding>, whereas {mortality} was unchanged.
[Aspirin] increased <bleeding> but had little or no influence on {mortality}.
Nothing in these data suggests that [aspirin] causes {asthma}.
We do not believe that [aspirin] caused the {rash}.
It would be wrong to conclude that [aspirin] causes {asthma}.
No study, to our knowledge, has shown that [aspirin] causes {asthma}.
No drug, including [aspirin], caused {asthma}.
Neither in men, nor in women, did [aspirin] cause {asthma}.
Not once, in ten years, did [aspirin] cause {asthma}.
[Aspirin] does not by itself or when combined with <codeine> cause {asthma}.
[Aspirin] does not, when taken with food, cause {ulcers}.
[Aspirin] did not, although it was given for years, cause {ulcers}.
[Aspirin] does not, as was once thought, cause {ulcers}.
It is not true that, when it is taken daily, [aspirin] causes {ulcers}.
There is no evidence that [aspirin], when it is taken daily, causes {ulcers}.
There is no evidence that patients who take [aspirin] develop {ulcers} because of it.
[Aspirin] does NOT cause {ulcers}.
NO association of [aspirin] with {ulcers} was seen.
[Aspirin] does not increase <pain> and cause {ulcers}.
[Aspirin] reduces <pain> and does not cause {ulcers}.
It is not [aspirin] that causes {ulcers}.
It is <codeine>, and not [aspirin], which causes {ulcers}.
{Ulcers} are not a side effect of [aspirin].
{Ulcers} were not [aspirin]-induced.
[Aspirin] is a non-causal factor in {ulcers}.
[Aspirin] lacks the ability to induce {ulcers}.
[Aspirin] is devoid of any effect on {sleep}.
Reports that [aspirin] causes {ulcers} are not credible.
That [aspirin] causes {ulcers} is not something that we found.
All drugs except [aspirin] caused {ulcers}.
All drugs but [aspirin] caused {ulcers}.
[Aspirin] caused all of these except {ulcers}.
<Codeine> caused {rash}; [aspirin] did not.
<Codeine> caused {rash}, which [aspirin] did not.
<Codeine> caused {rash} but [aspirin] failed to do so.
Does [aspirin] cause {ulcers}? No.
[Aspirin] was previously thought to cause {ulcers}, but it does not.
[Aspirin]-induced {ulcers} did not occur.
The {rash} was caused by <codeine>, with [aspirin] playing no part.
We could find no patient in whom [aspirin] had caused {ulcers}.
There has been no case since 1990 of [aspirin] causing {ulcers}.
[Aspirin] at a low but effective dose does not cause {ulcers}.
[Aspirin] did not cause mild but persistent {ulcers}.
[Aspirin] did not cause a small but significant increase in {pain}.
No evidence was found that low but repeated doses of [aspirin] cause {ulcers}.
[Aspirin] (which does not cause {ulcers}) relieves <pain>.
[Aspirin] does not cause the following: <rash>; <fever>; {ulcers}.
[Aspirin] does not cause <rash> when taken daily, or {ulcers}.
In contrast, [leflunomide] did not significantly alter {salivary flow} at week 24.
After adjustment for <age>, <sex> and <smoking>, [obesity] was no longer associated with {fatigue}.
Among 200 women, none had {nephritis} attributable to [lupus].
While <IL-17> promoted {fibrosis}, [IL-22] had no such effect.
CONCLUSIONS: Overall, our findings do not indicate that [HCV] plays a role in {lymphomagenesis}.
Neither the dose nor the duration of [prednisone] influenced {bone density}.
[Anti-Ro antibodies] by themselves are incapable of damaging {the fetal heart}.
{Dryness} cannot be explained solely by <age>, nor is it caused by [menopause].
Injection of [saline] produced no detectable {inflammation}.
The authors found no convincing proof that either <stress> or [diet] triggers {flares}.
[Infliximab] was well tolerated and did not lead to {serious infections}.
{Lymphoma} was not more common in patients receiving [methotrexate].
We failed to confirm earlier reports that [smoking] protects against {sialadenitis}.
Unexpectedly, deletion of [Aire] did not result in <dacryoadenitis> or {sialadenitis}.
[Cevimeline] increases <saliva> without affecting {heart rate}.
It seems improbable that her {ataxia} resulted from [lithium].
{Hearing loss} was considered unrelated to [cisplatin].
<TNF> but neither <IL-1> nor [IL-6] induced {apoptosis}.
When patients with <RA> were excluded, [anti-CCP] did not predict {arthritis}.
There were no cases of {retinopathy} due to [hydroxychloroquine].
Whereas <active drug> reduced {pain}, [placebo] did not.
The increase in {creatinine} caused by [trimethoprim] was not statistically significant.
No significant effect of <age>, [sex], or <race> on {dryness} was detected.
Since [aspirin] doesn't actually trigger {gout}, it was continued.
In mice lacking <B cells>, [BAFF] was unable to drive {autoimmunity}.
The {fever} had nothing to do with [the vaccine].
[Tamoxifen], unlike <oestrogen>, does not stimulate {breast tissue}.
Not a single patient developed {myopathy} secondary to [colchicine].
For most patients, however, [caffeine] isn't responsible for the {palpitations}.
Our results provide evidence against the idea that [CMV] is a cause of {pSS}.
"""

ASSERTED = """
[Aspirin] eliminated {pain} as a symptom.
[Puromycin] causes {nephrotic syndrome} (NS).
[Ibuprofen] increased {stroke}, and <pain> rose slightly (not significant).
Patients not previously exposed to <opioids> developed {nausea} caused by [morphine].
[Morphine] in patients never previously treated with opioids caused {nausea}.
[Smoking] causes {cancer}.
[Smoking] can cause {cancer}.
[Smoking] leads to {cancer}.
[Smoking] gives rise to {cancer}.
[Smoking] results in {cancer}.
{Cancer} results from [smoking].
{Osteomalacia} secondary to [renal tubular acidosis].
[Doxycycline]-induced {onycholysis}.
[Bleomycin] and <oxygen>-induced {lung damage}.
{Acidosis} induced in rats by [ammonium chloride].
[Alcohol] damages {the liver}.
[Statins] reduce {cholesterol}.
[Quinine] is a well-known cause of {hypoglycaemia}.
The commonest cause of {gout} is [alcohol].
[Alcohol] was responsible for the {neuropathy}.
{Dry eye} occurs because [tear secretion] is not sufficient.
Because of [neutropenia], she developed {sepsis}.
Side effects of [opioids] include {constipation}.
[Smoking] not only causes {cancer} but also <stroke>.
[Smoking] causes not only <cancer> but also {stroke}.
Not only [smoking] but also <radon> causes {cancer}.
[Immunosuppression] causes non-Hodgkin {lymphoma}.
It is not uncommon for [steroids] to cause {insomnia}.
There is no doubt that [smoking] causes {cancer}.
In patients without <diabetes>, [obesity] causes {neuropathy}.
[Obesity] in patients without diabetes causes {neuropathy}.
[Obesity] causes {neuropathy} in patients without <diabetes>.
If not treated, [syphilis] causes {dementia}.
[Syphilis], if not treated, causes {dementia}.
If [syphilis] is not treated, it causes {dementia}.
[Syphilis] that is not treated causes {dementia}.
[Syphilis] was not treated, leading to {dementia}.
[Smoking] causes {cancer}, but <coffee> does not cause <gout>.
<Coffee> does not cause <gout>, but [smoking] causes {cancer}.
<Coffee> does not cause <gout> and [smoking] causes {cancer}.
We found that <coffee> does not cause <gout> and that [smoking] causes {cancer}.
Although <coffee> may cause <gout>, [smoking] causes {cancer}.
[Aspirin], but not <codeine>, causes {asthma}.
[Aspirin] but not codeine causes {asthma}.
[Aspirin], which is not an opioid, causes {asthma}.
[Aspirin] causes {rash} but not <asthma>.
[Aspirin] does not cause <rash> but causes {asthma}.
[Aspirin] is not used because it causes {asthma}.
{Asthma} is caused not by <codeine> but by [aspirin].
<Codeine> does not cause {asthma}, but [aspirin] does.
[Depression], rather than <anaemia>, caused the {fatigue}.
[Obesity] causes {gout} independently of <diet>.
<Coffee> does not cause [hypertension], which causes {stroke}.
[Nephritis] causes <acidosis>, which causes {osteomalacia}.
There is no consensus on the treatment of [ticlopidine]-induced {aplasia}.
<Mesna> may prevent [ifosfamide]-induced {cystitis}.
[Ifosfamide]-induced {cystitis} was not prevented by <mesna>.
It is not known how [smoking] causes {cancer}.
In May 2019 [contaminated water] caused {cholera}.
[Sepsis] releases NO and causes {hypotension}.
[Vasculitis] associated with <lupus> causes {neuropathy}.
[No-reflow] causes {possible infarct extension}.
[Smoking] causes {cancer}, which may be fatal.
Chronic [lymphocytic infiltration] gradually destroys the {acinar tissue}.
Her {quadriparesis} turned out to be the consequence of severe [hypokalaemia].
[Hyposalivation] puts patients at risk by promoting {dental caries}.
Although the biopsy was not diagnostic, [amyloid deposition] was the cause of the {macroglossia}.
[Anti-Ro antibodies] cross the placenta and produce {congenital heart block}.
Patients who do not drink still develop {cirrhosis} as a result of [hepatitis C].
By blocking <muscarinic receptors>, [oxybutynin] suppresses {salivation}.
{Corneal ulceration}, brought on by untreated [dry eye], required grafting.
No deaths occurred, although [cisplatin] caused {renal failure} in two.
[IL-6], a cytokine not normally present in tears, drives {ocular inflammation}.
The {paralysis} stemmed from [distal renal tubular acidosis] and not from <myositis>.
Exposure to [silica] markedly raises the incidence of {scleroderma}.
[Interferon]-mediated {epithelial apoptosis} is not well understood.
Not surprisingly, [sleep loss] worsened {fatigue}.
[Cryoglobulins] precipitate in small vessels, thereby causing {purpura}.
{Bone loss} was accelerated in both sexes by [prednisolone].
[Aspirin] caused {ulcers} in rats but not in mice.
Although not common, [aspirin] causes {asthma}.
He had {a fever} from [the vaccine].
"""

HEDGED = """
[Aspirin] cannot be eliminated as a cause of {stroke}.
[Smoking] may cause {gout}.
[Smoking] might lead to {gout}.
[Smoking] could cause <rash> and lead to {gout}.
{Gout}, possibly due to [diuretics].
{Gout} (probably) due to [diuretics].
These results suggest that [smoking] causes {gout}.
We suggest that <coffee> causes <rash> and [smoking] causes {gout}.
[Smoking] is the likely cause of her {gout}.
[Smoking] is thought to cause {gout}.
Suspected [drug]-induced {hepatitis}.
[Drug]-induced {hepatitis} was suspected.
Does [smoking] cause {gout}?
We investigated whether [smoking] causes {gout}.
We asked whether or not [smoking] causes {gout}.
It is not known whether [smoking] causes {gout}.
We could not determine if [smoking] causes {gout}.
Whether [smoking] causes {gout} has not been shown.
The aim was to assess the effect of [smoking] on {gout}.
The effect of [smoking] on {gout} was studied.
An effect of [smoking] on {gout} cannot be excluded.
We cannot rule out that [smoking] causes {gout}.
[Smoking] cannot be excluded as a cause of {gout}.
[Nephritis] may cause <acidosis>, leading to {osteomalacia}.
<Coffee> does not cause <rash>, but [smoking] may cause {gout}.
It is tempting to speculate that [viral infection] initiates {autoimmunity}.
[Oestrogen deficiency] appears to promote {glandular apoptosis}.
Her {myelitis} was presumably a result of [Sjogren's syndrome].
This trial was designed to find out if [acupuncture] relieves {xerostomia}.
Could [gut dysbiosis] be responsible for {dry eye}?
We hypothesized that [BAFF overexpression] would result in {lymphoma}.
The possibility that [statins] induce {myopathy} cannot be dismissed.
[Hepatitis C] has been proposed as a trigger of {sicca syndrome}.
Some authors argue that [stress] precipitates {flares}.
Further work is needed to confirm that [periodontitis] aggravates {arthritis}.
The {rash} was felt to be secondary to [allopurinol].
A contribution of [complement activation] to {nerve injury} is conceivable.
"""

ASSOCIATIVE = """
[Smoking] is associated with {gout}.
[Smoking] may be associated with {gout}.
[Smoking] is associated with increased {mortality}.
[Smoking] is associated with <gout> and increased {mortality}.
[Smoking] is associated with <gout>, which causes {pain}.
[Age] correlated with {fatigue}.
[Smoking] has been linked to {gout}.
[Purpura] is a predictor of {lymphoma}.
[Smoking] is a risk factor for {gout}.
{Gout} is more common in [men].
{Lymphoma} in patients with [lupus].
[Lupus] complicated by {nephritis}.
{Nephritis} is a manifestation of [lupus].
[Lupus] presenting with {nephritis}.
[Lupus] is characterised by {nephritis}.
[Etoposide]-related {infarction}.
{Hepatitis} developed after [riluzole].
{Fatigue} was increased in [lupus].
Patients with [lupus] had increased {fatigue}.
[Smoking] and {gout}: a case report.
[Smoking] and {gout} both cause <pain>.
<Steroids> caused {cataract} in patients with [lupus].
[Smoking] causes <cancer>, whereas {gout} is caused by <alcohol>.
{Gout} causes [smoking].
[Smoking], but not <coffee>, was associated with {gout}.
[Low C4] at baseline foreshadowed {lymphoma}.
{Thyroiditis} was three times as frequent among women with [pSS].
Higher [ESSDAI scores] went hand in hand with reduced {quality of life}.
[Parotid swelling] was an independent predictor of {MALT lymphoma}.
{Raynaud's phenomenon} often accompanies [systemic sclerosis].
A 54-year-old woman with [Sjogren's syndrome] who did not smoke presented with {interstitial pneumonia}.
The prevalence of {depression} increased with [disease duration].
[Anti-La positivity] might be linked with an elevated risk of {vasculitis}.
We describe {optic neuritis} as the first sign of [lupus].
There was an inverse relationship between [vitamin D] and {pain}.
[RA] patients exhibited impaired {endothelial function}.
{Pancreatitis} occurred two weeks after starting [azathioprine], which reduced her <arthritis>.
[HLA-DR3] carriers have higher odds of {anti-Ro antibodies}.
Both [fatigue] and {anxiety} are caused by <inflammation>.
We tested {autoantibodies} from [lupus] patients.
"""
