# Profiles and single rows' curves: a panel for each variable.

#' @rdname rashomon_plots
#' @export
autoplot.rashomon_profile <- function(object, ..., variables = NULL, labels = NULL, ylabel = NULL,
                                      ylim = NULL, percent = FALSE,
                                      letters = FALSE, scales = "shared", center = FALSE,
                                      members = FALSE, truth = NULL, geom = "aggregates",
                                      names = NULL, best = NULL, rug = TRUE, ncol = NULL,
                                      theme = "paper", font_size = 8, width = "double") {
  crowding <- crowding_of(width, font_size)
  results <- overlaid(object, list(...))
  if (center && !inherits(object, "rashomon_profile")) {
    fail("To centre single rows' curves, pass center = TRUE to predict_profile().")
  }
  if (center) results <- lapply(results, call_python, "centered")
  if (!is.null(truth)) results <- lapply(results, with_truth, truth)
  results <- lapply(lapply(results, drawable, labels), as_drawn)
  with_ice <- one_of(geom, c("aggregates", "ice", "profiles"), "geom") != "aggregates"
  if (with_ice && !all(vapply(results, function(x) "ice" %in% names(x$tables), NA))) {
    fail("geom = \"ice\" needs a set's own model_profile(type = \"partial\").")
  }
  if (length(unique(vapply(results, function(x) x$drawing[["baseline"]] %||% "", ""))) > 1) {
    fail(unlist(lapply(results, function(x) x$drawing$unlike_baselines))[1])
  }
  response <- unique(vapply(results, function(x) x$drawing[["response"]] %||% x$info$response, ""))
  if (length(response) > 1 && is.null(ylabel)) {
    fail("The profiles show different things: ", toString(response), ". Name the axis with ylabel.")
  }
  axis <- unique(vapply(results, function(x) x$drawing$value_axis, ""))
  texts <- results[[1]]$drawing$labels
  curves <- curve_tables(results, profile_names(results, names), variables, is_apart = members)
  look <- look_of(theme)
  series <- unique(curves$estimates$key)
  main <- if (members) pen(series, look$ink, "solid", 16) else pens(series, look)
  are_named <- !any(vapply(results, has_many_curves, NA))
  left_out <- curves$estimates[is.na(curves$estimates$estimate), ]
  marks <- list(
    if (with_ice) thin_marks(curves$ice, "row", texts$sampled_rows, tint(look$ink, 0.25)),
    band_marks(curves$bands, main, crowding),
    null_marks(results[[1]]$drawing$null_value, look),
    if (members) member_marks(curves$models, look),
    value_marks(curves$estimates, "estimate", main, if (are_named) 0.6 else 0.2),
    if (best %||% (length(series) == 1 && are_named)) best_marks(curves$estimates, main, look),
    truth_marks(curves$estimates, texts$truth, look),
    ring_marks(curves$observed, texts$observed),
    ring_marks(curves$estimates[!curves$estimates$has_band, ], texts$no_band),
    cross_marks(left_out, texts$left_out, look, is_zoomed = !is.null(ylim)),
    if (rug) rug_marks(curves$rug, look)
  )
  figure <- ggplot2::ggplot(curves$estimates, ggplot2::aes(.data$x, .data$estimate)) +
    level_axis(curves, crowding) +
    date_axis(curves$estimates$x) +
    pen_scales(do.call(rbind, c(list(main), lapply(marks, `[[`, "pens"))), crowding) +
    lapply(marks, `[[`, "layers") +
    value_axis("y", percent, ylim, is_ratio(results[[1]])) +
    ggplot2::labs(x = NULL, y = wrapped(ylabel %||% if (length(axis) == 1) axis else response, 30)) +
    theme_rashomon(theme, font_size)
  in_panels(figure, curves, do.call(variable_labels, results), letters, scales, ncol, width, crowding)
}

# ggplot2's own labels would leave out the year.
date_axis <- function(x) {
  if (is.numeric(x)) return(NULL)
  scale <- if (inherits(x, "Date")) ggplot2::scale_x_date else ggplot2::scale_x_datetime
  scale(labels = date_labels, guide = ggplot2::guide_axis(check.overlap = TRUE))
}

# A figure of one categorical variable has ggplot2's own discrete axis.
level_axis <- function(curves, crowding) {
  if (length(curves$axes) > 1 || !length(levels <- curves$axes[[1]]$levels)) return(NULL)
  room <- FIGURE_CHARACTERS / crowding / min(nlevels(curves$estimates$part), 3)
  list(
    ggplot2::geom_blank(ggplot2::aes(.data$x), data.frame(x = in_order(levels)), inherit.aes = FALSE),
    ggplot2::scale_x_discrete(labels = function(levels) level_labels(levels, room)),
    if (level_angle(levels, room)) ggplot2::guides(x = ggplot2::guide_axis(angle = 90))
  )
}

#' @export
autoplot.rashomon_ice <- autoplot.rashomon_profile

overlaid <- function(first, others) {
  is_alike <- vapply(others, inherits, NA, class(first)[1])
  if (!all(is_alike)) {
    name <- rlang::names2(others)[!is_alike][1]
    fail(if (nzchar(name)) paste0("Unknown option ", name, ".") else "Overlay results of one kind.")
  }
  c(list(first), unname(others))
}

with_truth <- function(profile, truth) {
  profile$tables$estimates$truth <- call_python(profile, "truth_on_grid", list(as_truth(truth)))
  profile
}

# Python turns numbers that no line may join, such as a flag's 0 and 1, into levels.
# It also adds an empty row for each grid value that is left out.
as_drawn <- function(x) {
  for (name in names(x$drawing$positions)) {
    x$tables[[name]] <- x$tables[[name]][x$drawing$positions[[name]], ]
  }
  for (name in names(x$drawing$places)) {
    places <- x$drawing$places[[name]]
    x$tables[[name]][names(places)] <- places
  }
  x
}

# Whether there are too many single rows' curves for each to have a name and a band.
has_many_curves <- function(x) inherits(x, "rashomon_ice") && !x$drawing$names_each_row

# The estimates once for each band, with its `low` and `high` ends. The outer band has `depth` 1.
# A new `stretch` starts after each gap, which no ribbon may bridge.
band_rows <- function(x) {
  table <- x$tables$estimates
  bands <- x$drawing$bands
  if (!nrow(bands) || has_many_curves(x)) return(NULL)
  is_unknown <- is.na(table[[bands$low[1]]])
  table$stretch <- cumsum(is_unknown)
  do.call(rbind, lapply(seq_len(nrow(bands)), function(depth) {
    band <- bands[depth, ]
    ends <- cbind(table, low = table[[band$low]], high = table[[band$high]], depth)
    ends$band <- band$name
    # An inner band on its own would look like the surest part of the figure.
    ends[!is_unknown, ]
  }))
}

# The user's names, or else all that differs, so that no gap is put down to the wrong thing.
profile_names <- function(results, given) {
  if (!is.null(given) && (length(given) != length(results) || anyDuplicated(given))) {
    fail("names must hold ", length(results), " different names, one for each profile.")
  }
  if (!is.null(given) || length(results) == 1) return(given %||% "")
  traits <- do.call(rbind, lapply(results, function(x) x$drawing$traits))
  found <- Filter(function(texts) length(unique(texts)) > 1, split(traits, col(traits)))
  found <- Reduce(joined, found, character(length(results)))
  if (!all(nzchar(found)) || anyDuplicated(found)) {
    return(paste0("Profile ", seq_along(results), sub("(.+)", " (\\1)", found)))
  }
  ifelse(startsWith(found, "\u03b5"), found, capital(found))
}

# Each table of all the results, with `key` (its legend entry), `part` (its row
# of panels) and `x` (its place on the axis, for levels too).
curve_tables <- function(results, titles, variables, is_apart) {
  stacked <- function(name) {
    parts <- Map(keyed_table, results, titles, MoreArgs = list(name, length(results), is_apart))
    parts <- Filter(NROW, parts)
    columns <- unique(unlist(lapply(parts, names)))
    do.call(rbind, lapply(parts, function(part) replace(part, setdiff(columns, names(part)), NA)))
  }
  names <- c("estimates", "bands", "models", "ice", "observed", "rug")
  tables <- sapply(names, stacked, simplify = FALSE)
  panels <- do.call(c, lapply(results, function(x) x$drawing$panels))
  owners <- unlist(Map(function(name, panel) panel[["of"]] %||% name, names(panels), panels))
  # A variable's codes have a panel of their own, which follows it.
  shown <- unlist(lapply(as_utf8(variables %||% unique(owners)), function(name) {
    names(panels)[owners == one_of(name, unique(owners), "variable")]
  }))
  tables <- lapply(tables, only_variables, shown, shown)
  kinds <- split(vapply(panels, `[[`, "", "kind"), names(panels))
  if (length(mixed <- Filter(function(kind) length(unique(kind)) > 1, kinds))) {
    fail("'", names(mixed)[1], "' is of another kind in each profile: they cannot share an axis.")
  }
  axes <- axes_of(tables$estimates, panels)
  axes[[1]]$spans_days <- isTRUE(stats::sd(tables$estimates$x) > 2)
  tables <- lapply(tables, placed, axes, tables$estimates)
  c(lapply(tables, with_dates, axes), list(axes = axes))
}

# Where all the variables are dates, the axis is one of dates too.
with_dates <- function(table, axes) {
  if (is.null(table) || !all(vapply(axes, `[[`, "", "kind") == "date")) return(table)
  zones <- unique(lapply(axes, `[[`, "time_zone"))
  if (length(zones) > 1) return(table)
  is_days <- is.null(zones[[1]]) && axes[[1]]$spans_days
  table$x <- if (is_days) .Date(table$x) else as_times(table$x, axes[[1]])
  table
}

keyed_table <- function(x, name, table_name, n_results, is_apart) {
  table <- if (table_name == "bands") band_rows(x) else x$tables[[table_name]]
  if (!NROW(table) || table_name == "rug") return(table)
  keys <- intersect(c("class", "group", "row"), names(x$tables$estimates))
  in_title <- if (length(keys) > 1 || n_results > 1) intersect("class", keys)
  if (has_many_curves(x)) {
    keys <- setdiff(keys, "row")
    name <- joined(name, x$drawing$many_rows)
    table$curve <- paste(name, table$row)
  }
  part <- part_names(x, table, in_title)
  key <- joined(name, part_names(x, table, setdiff(keys, in_title)))
  if (is_apart) {
    part <- joined(part, key)
    key[] <- ""
  }
  table$part <- part
  table$key <- ifelse(nzchar(key), key, x$drawing$main)
  if (table_name == "estimates") {
    table$has_band <- !is.na(table[["conf_low"]] %||% 0) | is.na(table$estimate)
  }
  table$best_name <- x$drawing$best %||% NA
  if (table_name == "models") {
    table$family <- unname(unlist(x$info$families)[as.character(table$model)])
  }
  table
}

placed <- function(table, axes, main) {
  if (is.null(table) || !"key" %in% names(table)) return(table)
  table$part <- factor(table$part, unique(main$part))
  table$x <- positions(table, axes)
  table$is_point <- !is.na(table$level)
  # Series stand side by side at a level. A grid of one value has no line either.
  series <- unique(main$key)
  table$slot <- 0.7 / length(series)
  shift <- (match(table$key, series) - (length(series) + 1) / 2) * table$slot
  table$x <- table$x + table$is_point * shift
  sizes <- tapply(main$x, main$variable, function(x) length(unique(x)))
  table$is_point <- table$is_point | sizes[as.character(table$variable)] %in% 1
  table[!is.na(table$x) & table$variable %in% names(axes), ]
}

# The name of a panel of codes starts with that of its variable.
panel_label <- function(name, panel, labels) {
  owner <- panel[["of"]] %||% name
  paste0(labelled(owner, labels), substring(name, nchar(owner) + 1), panel[["suffix"]])
}

in_panels <- function(figure, curves, labels, letters, scales, ncol, width, crowding) {
  parts <- levels(curves$estimates$part)
  n_panels <- nrow(unique(curves$estimates[c("part", "variable")]))
  n_across <- if (length(parts) > 1 && length(curves$axes) > 1) length(curves$axes) else n_panels
  ncol <- ncol %||% default_ncol(n_across, curves$axes, crowding)
  room <- FIGURE_CHARACTERS / crowding / ncol
  named <- unlist(Map(panel_label, names(curves$axes), curves$axes, list(labels)))
  is_shared <- one_of(scales, c("shared", "free"), "scales") == "shared"
  below <- rep_len(vapply(curves$axes, level_height, 0, room), n_panels)
  if (length(named) == 1) {
    labeller <- panel_titles(function(values) as.character(values$part), letters, room)
    own <- if (is_shared) "fixed" else "free_y"
    facets <- if (n_panels > 1 || !isFALSE(letters)) {
      ggplot2::facet_wrap("part", ncol = ncol, scales = own, labeller = labeller, axes = "all")
    }
    figure <- figure + facets + ggplot2::labs(x = unname(named))
  } else {
    title <- function(values) joined(named[as.character(values$variable)], as.character(values$part))
    figure <- figure + facet_axes(
      c("part", "variable"), curves$axes,
      ncol = ncol, room = room, scales = if (is_shared) "free_x" else "free",
      labeller = panel_titles(title, letters, room), axes = "all", axis.labels = "all_x"
    )
  }
  below <- tapply(below, (seq_len(n_panels) - 1) %/% ncol, max)
  legend <- 18 + 8 * crowding + 2 * length(unique(curves$estimates$key))
  with_size(figure, width, sum(below + if (n_panels == 1) 58 else 46) + legend)
}
