#' Results as data and words
#'
#' A result is a plain list that survives `saveRDS()`: `tables` holds tidy data frames, and `info`
#' the set, the rows and the band. Each verb's page lists its columns.
#'
#' @param x,object A result.
#' @param table `"estimates"`, `"models"` for each member's values, or another name in `x$tables`.
#' @param row.names A table's name, so that `as.data.frame(x, "models")` works.
#' @param optional Ignored.
#' @param labels Names for readers. `c(age = "Age (years)", m = "Men")` names a variable, the target,
#'   or a level wherever it occurs. `list(sex = c(m = "Men"))` names one variable's levels. Groups and
#'   classes follow their variables.
#' @param ... For `summary()`: `labels`, and the name of another table: `"paper"` for a profile,
#'   `"differences"` for contrasts, `"variables"` for interactions and `"set"` for performance.
#'   For `rashomon_caption()`: the arguments that were given to `plot()`.
#' @return `as.data.frame()` gives a tidy table, and `tidy()` the same with broom's column names.
#'   `summary()` gives a data frame that prints with its notes, `rashomon_caption()` a figure's
#'   caption, and `with_labels()` the result under the new names.
#' @name rashomon_result
NULL

#' Compare a profile's members, or a profile with the truth
#'
#' @param profile A result of [model_profile()].
#' @param ... `k = 3`: how many of the most different members to name.
#' @param truth A list by variable of functions, values on the grid, or vectors named by level.
#' @return `rashomon_disagreement()` gives a [rashomon_result] with, for each pair of members
#'   (`model`, `model2`), the share of the grid where their slopes differ in sign (`estimate`).
#'   `rashomon_distance()` gives the mean gap to each true curve, of the profile (`rashomon`) and of
#'   the `best` model.
#' @name rashomon_disagreement
NULL

#' A table for a journal
#'
#' Gives a summary as a table of the package tinytable, with its intervals and notes. It shows in a
#' knitted document, and can be styled further. LaTeX needs XeLaTeX or LuaLaTeX, and Word needs pandoc.
#'
#' @param x A set, a result, or a `summary()` of one, which may be cut down to some rows.
#' @param path Also write a `.tex`, `.html`, `.docx` or `.md` file.
#' @param ... Those of `summary()`, such as `labels`; see [rashomon_result].
#' @param digits The significant digits of a column's largest number.
#' @param caption The table's caption.
#' @param notes Whether to add the set, the rows and the meaning of the columns below it.
#' @return A `tinytable`.
#' @name rashomon_table
NULL

#' Results as ggplots
#'
#' `plot()` and `autoplot()` give an ordinary ggplot for every result, to which you can add themes,
#' labels, scales and layers. `rashomon_ggsave()` writes it at a journal's width, and at a height
#' that suits its panels.
#'
#' @param x,object A result.
#' @param ... More profiles to overlay, and for `plot()` the options below.
#' @param variables The variables to show. Panels follow their order.
#' @param labels Names for variables, levels and groups, as in [with_labels()].
#' @param ylabel,ylim The title and the two ends of the values' axis.
#' @param percent Show the values as percentages. `ylim` stays in the values' own unit.
#' @param letters `TRUE` for panel letters, or the letters.
#' @param scales `"shared"` or `"free"` axes of values.
#' @param center Centre each member's curve, and draw the band of the shapes.
#' @param members Add each member's curve, coloured by family.
#' @param truth Known curves, as for [rashomon_distance()].
#' @param geom `"ice"` adds a sample of single rows' curves.
#' @param names Legend entries for overlaid profiles.
#' @param best,rug Whether to show the best model, and a sample of the data on the axis.
#' @param ncol Panels in a row.
#' @param theme `"paper"`, `"grey"` or `"drwhy"`.
#' @param font_size In points.
#' @param path A PDF, SVG, EPS, PNG or TIFF file.
#' @param plot A ggplot.
#' @param width,height In millimetres; `"single"` is 89 and `"double"` 183. A figure is laid out for
#'   its `width`, and saved at it by default.
#' @param dpi For PNG and TIFF.
#' @details Other results take those of these options that apply. Importance and interactions also
#' take `max_vars`, surfaces `value = "spread"`, and performance one or more names as `metric`.
#'
#' A profile of one variable has that variable's own kind of axis. With several, the panels are facets
#' of `variable`, levels stand at `x = 1, 2, ...`, and dates beside numbers at their day since 1970.
#' @return A ggplot, a ggplot theme, or the path (invisibly).
#' @name rashomon_plots
NULL

#' Results in DALEX's classes
#'
#' Gives an object that DALEX's own `plot()` draws, alone or with native ones. Those classes have no
#' place for a band.
#'
#' @param x A profile of single variables, permutation importance, or a result of
#'   [predict_profile()] or [predict_parts()].
#' @param members Each member instead of the set's mean. Not for `predict_profile()`.
#' @param variable_type `"numerical"` or `"categorical"`, as one DALEX profile holds one kind. By
#'   default numerical, if there is such a variable.
#' @param ... The options above.
#' @return An object of DALEX's class for that verb.
#' @name as_dalex
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
