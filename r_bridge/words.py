"""The remedies that errors and notes name, as R spells them."""

import re

IN_R_WORDS = {
    "rashomon_dalex.automl": "rashomon_automl()",
    "rashomon_dalex.fit": "rashomon_fit()",
    "test=(X, y)": "test=list(X, y)",
    "{'age': 'Age (years)', 'sex': {'m': 'Men'}}": "list(age = 'Age (years)', sex = c(m = 'Men'))",
    "values={'age': (40, 60)}": "values=list(age = c(40, 60))",
    "as in {'age': 40}": "as in list(age = 40)",
    "=True": "=TRUE",
    "=False": "=FALSE",
    "=None": "=NULL",
    "pass None": "pass NULL",
}
CUT = re.compile(r"groups=\{('.*?'): \[(.*?)\]\}")


def in_r_words(message: str) -> str:
    for python, r in IN_R_WORDS.items():
        message = message.replace(python, r)
    return CUT.sub(lambda cut: f"groups=list({_name(cut[1])} = {cut[2]})", message)


def _name(quoted: str) -> str:
    return quoted[1:-1] if re.fullmatch(r"'[a-zA-Z]\w*'", quoted) else quoted
