# Which files a study has, and which of them a rule needs.

from reversal_invariance.layout import FIGURES, LATEX_TABLES, STUDY_TABLES, TABLES
from reversal_invariance.layout import HYPOTHESES, HYPOTHESIS_FIGURES, tables_of

published = Layout("published")
measured_texts = [corpus for corpus in study.measured if corpus in study.texts]
study_figures = [*(FIGURES if study.seeds else ())]
study_figures += [figure for name in study.hypotheses for figure in HYPOTHESIS_FIGURES[name]]
used_manifests = expand(
    paths.manifest,
    corpus=study.measured or (study.texts if "objectives" in study.hypotheses else []),
)
study_tables = STUDY_TABLES + [table for name in study.hypotheses for table in tables_of(name)]
typeset_tables = [n for n in LATEX_TABLES if n in study_tables]
typeset_tables = [n for n in typeset_tables if study.seeds or n not in ("gaps", "tokenizers")]


def examined(runs):
    return [paths.examined.format(**run._asdict()) for run in runs]


def text_windows(wildcards):
    if wildcards.task != "text":
        return []
    corpus, context = wildcards.condition, config["objectives"]["text"]["context"]
    names = {"corpus": corpus, "pairing": study.pairings(corpus)[-1], "context": context}
    return [paths.windows().format(**names), *expand(rules.cut_windows.output.splits, **names)]


def shared_tokenizer(wildcards):
    """Only token reversal needs a tokenizer before it can reverse."""
    path = paths.tokenizer("forward").format(corpus=wildcards.corpus, pairing="shared")
    return [path] if unit_of(wildcards) == "token" else []


def every_pairing(pattern):
    return [
        pattern.format(corpus=corpus, pairing=pairing)
        for corpus in measured_texts
        for pairing in study.pairings(corpus)
    ]


def every_seed(pattern):
    return lambda wildcards: expand(pattern, seed=study.seeds[cell_of(wildcards)], **wildcards)


def counted_tokenizer(wildcards):
    pairing = study.pairings(wildcards.corpus)[-1]
    path = paths.tokenizer("forward").format(corpus=wildcards.corpus, pairing=pairing)
    return [path] if wildcards.unit == "token" else []


def every_count():
    return [
        paths.kgrams.format(corpus=corpus, unit=unit)
        for corpus in study.measured
        for unit in study.counted_units(corpus)
    ]


def every_cell(pattern, without=()):
    return [pattern.format(**cell._asdict()) for cell in study.seeds if cell.corpus not in without]


def every_pair(pattern, cells=study.seeds):
    return [
        pattern.format(**cell._asdict(), seed=seed) for cell in cells for seed in study.seeds[cell]
    ]


def every_trial():
    return [
        paths.trial.format(**cell._asdict(), factor=factor)
        for cell in study.tuning_cells()
        for factor in config["learning_rate_factors"]
    ]


def reported(path, category):
    """A table or figure that the report shows, with the caption that bears its name."""
    file = Path(path)
    return report(
        path,
        caption=f"../workflow/report/{file.parent.name}/{file.stem}.rst",
        category=category,
        labels={"name": file.stem},
    )


def tables(*names):
    return [reported(paths.table(name), "Tables") for name in names]


def pictures(names):
    return [reported(paths.figure(name, "png"), "Figures") for name in names]


def beside_pictures(names):
    return [paths.figure(name, kind) for name in names for kind in ("pdf", "csv")]


def results_of(experiment):
    """Where the study is that experiment alone, its report and claims come with it."""
    figures = [paths.figure(name, "png") for name in HYPOTHESIS_FIGURES[experiment]]
    return figures + ([paths.report] if config["experiments"] == [experiment] else [])


def published_tables(wildcards):
    found = [path for path in map(published.table, TABLES) if Path(path).exists()]
    return found or sys.exit(f"Error: {published.root} holds no tables. Run the target `publish`.")


def published_figures(wildcards):
    """Those that the published study has, whether or not their files are there."""
    ran = json.loads(Path(published.config).read_bytes())["experiments"]
    figures = HYPOTHESIS_FIGURES | {"pairs": FIGURES}
    return [published.figure(name, "png") for experiment in ran for name in figures[experiment]]
