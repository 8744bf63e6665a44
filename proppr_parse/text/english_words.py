"""Common English words by universal tag, model-written: a small treebank lacks most of them."""

from __future__ import annotations

from functools import cache

_CLOSED = {
    "ADP": """aboard about above across after against along alongside amid among amongst around as at before
        behind below beneath beside besides between beyond by despite down during except for from in inside
        into like near of off on onto out outside over past per since than through throughout thru till to
        toward towards under underneath unlike until up upon versus via vs vs. w/ w/o with within without""",
    "AUX": """'d 'll 'm 're 's 've ai am are be been being ca can could did do does had has have is may might
        must ought shall should was were will wo would""",
    "CCONJ": "& and but either neither nor or plus yet",
    "DET": """a all an another any both each either every neither no some that the these this those what
        whatever which whichever""",
    "INTJ": """ah alas aw bravo bye congrats haha hello hey hi hmm lmao lol no nope oh ok okay omg oops ouch
        please pls ugh um well whoa wow yay yeah yep yes yuck yum""",
    "NUM": """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
        thousand million billion""",
    "PART": "'s n't not nt to",
    "PRON": """'em anybody anyone anything everybody everyone everything he her hers herself him himself his i
        it its itself me mine my myself nobody none nothing our ours ourselves she somebody someone something
        that their theirs them themselves there these they this those us we what whatever which who whoever
        whom whose you your yours yourself""",
    "PROPN": """monday tuesday wednesday thursday friday saturday sunday january february march april may june
        july august september october november december christmas""",
    "SCONJ": """after although as because before cause cuz if like once since so than that though till unless
        until whereas whether while whilst""",
    "ADV": """about abroad again ago ahead almost alone already also altogether always anymore anyway anywhere
        apart around as aside away back before best better downstairs downtown early else elsewhere enough
        even ever everywhere far fast first forever forward further hard hence here home how however indeed
        instead just late later least less long maybe meanwhile more moreover most much never nevertheless
        next now nowhere often once online only otherwise overall perhaps plus pretty quite rather right
        seldom so somehow sometimes somewhat somewhere soon still super then there therefore though thus
        together too twice upstairs very way well when whenever where wherever why yet""",
}
_ADJECTIVES = """able absolute abundant accurate actual adequate afraid alive amazing angry annoying
    apparent appropriate arrogant asian attentive authentic available average aware awesome awful awkward
    bad bare basic beautiful best better big bitter bizarre black bland blank blind blue bold bored boring
    brave brief bright brilliant broad broken brown bulky busy calm casual certain charming cheap chewy chic
    chinese classic classy clean clear clever close cold comfortable comfy common compact competent complete
    complex complicated consistent constant convenient cool correct courteous cozy cramped crappy crazy
    creamy crisp crispy crowded cruel crunchy curious current cute daily dark dead dear decent deep delicate
    delicious different difficult direct dirty disappointed disappointing disgusting divine double dry due
    dull dumb eager early easy efficient elegant empty english entire equal exact excellent excited exciting
    expensive exquisite extra extreme fair fake false familiar fancy fantastic far fast fat faulty favorite
    favourite few final fine firm first flat flimsy fluffy foreign former free french frequent fresh
    friendly front frozen full fun funny general generous gentle genuine giant glad glossy golden good
    gorgeous grand gray greasy great green grey gross guilty handsome handy happy hard harsh healthy hearty
    heavy high homemade honest horrible hot huge humble hungry ideal ill immediate important impressed
    inferior innocent instant intense interested interesting intimate italian japanese juicy kind large last
    late lazy least less light likely little live lively local lonely long loose loud lousy lovely low lucky
    mad main major many mediocre medium mere messy mild minor moderate modern modest moist more most much
    narrow nasty native nearby neat necessary new next nice noisy normal numerous odd oily ok okay old open
    orange ordinary other outdoor outstanding overall overpriced own pale particular past patient perfect
    pink plain pleasant pleased polite poor popular present pretty previous pricey prime prior private
    prompt proper proud public pure purple quick quiet rare raw ready real recent red regular relevant rich
    right ripe rotten rough round rude sad safe salty same satisfied scary second secure senior separate
    serious several severe sexy shallow sharp shiny short shy sick significant silent silly similar simple
    sincere single sleek slight slim sloppy slow small smart smooth soft soggy solid sorry sour spare
    special spectacular speedy spicy stable stale standard steady steep sticky stiff straight strange strict
    strong stunning stupid sturdy subtle such sudden sufficient sunny superb superior sure sweet swift tall
    tasty tender terrible terrific thai thick thin third thorough tight tiny tired top total tough trendy
    true typical ugly ultimate unique upper upscale upset urgent usual vague vast vegetarian vibrant vivid
    warm weak weird welcome wet white whole wide wild willing wise wonderful worse worst worth worthy wrong
    yellow young yummy"""
_VERBS = """accept achieve add admire admit adore advise afford agree allow announce annoy apologize appear
    apply appreciate approve argue arrange arrive ask assist assume assure attach attend avoid bake become
    begin behave believe belong boil borrow bother breathe bring browse build buy calculate cancel carry
    catch celebrate choose clean close collect combine come communicate compare compete complain complete
    confirm confuse connect consider consist contain continue convert convince correct create decide
    decorate define delete deliver deny depend describe deserve destroy determine develop die dine disappear
    disappoint discover discuss do download draw earn eat edit enable encourage enjoy ensure enter exceed
    excite exist expect explain explore fail feed feel fill find follow forget forgive freeze fry get give
    go greet grow handle hang happen hate have hear hide hire hold hurt identify ignore imagine impress
    improve include inform insist inspire install intend introduce invest invite involve join keep kill know
    learn leave lend let listen live locate lose maintain make manage marry mean meet melt navigate obtain
    occur open operate organize own perform prefer prepare pretend prevent produce protect prove provide
    publish put raise read realize receive recognize recommend recover reduce refuse relax rely remain
    remember remind remove replace require resolve respond restore satisfy save say see seek seem select
    sell send serve settle shut sing sit solve speak spend steal succeed suck suffer suggest suppose survive
    take teach tell tend thank think throw try understand wake want warn wear weigh wonder write"""
_IRREGULAR_VERBS = """ate beaten became began begun bought broke broken brought built came caught chose
    chosen dealt did done drank drawn drew driven drove eaten fallen fed fell felt flew forgot forgotten
    fought found froze gave given gone got gotten grew grown had has heard held hid hidden hung kept knew
    known led left lost made meant met paid ran rode said sang sat saw seen sent shown slept sold spent
    spoke spoken stole stolen stood stuck taken taught thought threw thrown told took understood went woke
    won wore worn written wrote"""
_NOUNS_AND_VERBS = """access act address answer attack attempt balance beat benefit bet bite block blow book
    boot break burn call care cause challenge change charge chat check claim click comment contact control
    cook copy cost count cover crash cry cut damage dance deal delay demand design display doubt dream dress
    drink drive drop email end exchange excuse experience face fall fear feature fight figure finish fit fix
    fly focus force function grab grill guarantee guess guide head heat help hit hope increase issue jump
    kick kiss lack laugh launch lead lie lift like limit link list load lock look love mark match matter
    mention mess mind miss mix move name need note notice offer order pack paint park pass pay pick place
    plan play plug point post pour practice press price print process promise pull purchase push question
    rain rate reach record refund regret release rent repair repeat reply report request research rest
    result return review ride ring rise roast rock roll run rush scratch search seat set shake share ship
    shoot shop show sign skip sleep smell smile smoke sound stand start stay step stick stop store stream
    study suit supply support surprise switch talk taste test tip touch trade train travel treat trust turn
    type update upgrade use value view visit vote wait walk wash waste watch win wish work worry wrap"""
_NOUNS = """account adapter advice afternoon age air album ambiance ambience amount animal apartment app
    appetizer apple area arm art article atmosphere attitude audio author baby back bacon bag bagel ball
    band bank bar bargain bartender bathroom battery beach bean bed beef beer bill bird birthday bit blood
    board boat body boss bottle bottom bowl box boy brain brand bread breakfast brother browser brunch
    budget buffet bug building burger bus business butter button cable cafe cake camera candy car card
    career case cash cat center chain chair chance channel charger cheese chef chicken child children chip
    chocolate choice church city class client clothes club cocktail coffee college color company computer
    corner counter country couple course crab cream credit crew crowd crust cuisine culture cup curry
    customer data date daughter day death decor degree delivery desk desktop dessert detail device dinner
    disc dish disk doctor dog dollar door driver duck ear earth economy effect effort egg employee energy
    engine entree error evening event example eye fact family fan father fault fee feet field file film
    finger fire fish flavor flight floor flower folk food foot football friend fruit fun future game garden
    garlic gas gift girl glass goal graphics ground group guest guy hair half hall hand hardware headphone
    health heart history holiday horse hospital host hostess hotel hour house husband ice idea image inch
    industry ingredient interface internet item job joke juice key keyboard kid kind kitchen lady lamb land
    language laptop law leg lemon lesson letter level library life light line lobster lot luck lunch machine
    magazine mail man manager market material meal meat media member memory men menu message method middle
    mile milk minute mistake model mom moment money monitor month mood morning mother mouse mouth movie
    museum mushroom music neighborhood network news night noise noodle notebook number office oil onion
    opinion owner pad page pain pair paper parent part partner party pasta patio people pepper period person
    phone photo picture pie piece pizza plane plastic plate player police policy pool pork port portion
    potato power president printer problem processor product program project purpose quality radio range
    reason restaurant rice river road room rule salad sale salmon salt sandwich sauce scene school screen
    sea seafood season sense series server service shirt shoe shrimp side sister site size skin slice snack
    software son song sort soul soup space speaker speed sport spot spring staff star state steak storage
    story street student stuff style sugar summer sun sushi system table tablet tax tea teacher team tech
    technology text thanks theater thing ticket time today toilet tomato tomorrow tonight tool top topic
    tour town toy traffic tree trip trouble truck truth tuna unit user variety vegetable version video voice
    volume waiter waitress wall war warranty water way weather web website wedding week weekend weight wife
    window wine winter woman women wood word world year yesterday"""

# An ending, and the tags that it turns a stem's into.
_ENDINGS = {
    "s": {"NOUN": "NOUN", "VERB": "VERB"},
    "es": {"NOUN": "NOUN", "VERB": "VERB"},
    "ed": {"VERB": "VERB"},
    "ing": {"VERB": "VERB"},
    "er": {"ADJ": "ADJ", "VERB": "NOUN"},
    "est": {"ADJ": "ADJ"},
    "ly": {"ADJ": "ADV"},
    "ness": {"ADJ": "NOUN"},
}


def listed_tags(word: str) -> tuple[str, ...]:
    """The universal tags that a lower-case word can have, as listed or else as made from a listed stem."""
    listed = _tags_of_words()
    tags = listed.get(word) or {
        becomes[tag]
        for ending, becomes in _ENDINGS.items()
        if word.endswith(ending) and len(word) > len(ending) + 1
        for stem in _spellings(word.removesuffix(ending))
        for tag in listed.get(stem, ())
        if tag in becomes
    }
    return tuple(sorted(tags))


def _spellings(stem: str) -> list[str]:
    """What the stems of `taking`, `tried` and `stopped` were before they took an ending."""
    if stem.endswith("i"):
        return [stem[:-1] + "y", stem + "e"]
    return [stem, stem + "e", *([stem[:-1]] if stem[-1] == stem[-2] else [])]


@cache
def _tags_of_words() -> dict[str, set[str]]:
    open_classes = {
        "ADJ": _ADJECTIVES,
        "NOUN": f"{_NOUNS} {_NOUNS_AND_VERBS}",
        "VERB": f"{_VERBS} {_IRREGULAR_VERBS} {_NOUNS_AND_VERBS}",
    }
    tags: dict[str, set[str]] = {}
    for tag, words in (_CLOSED | open_classes).items():
        for word in words.split():
            tags.setdefault(word, set()).add(tag)
    return tags
