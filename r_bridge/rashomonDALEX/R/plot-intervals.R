# Results with one line for each item: the mean, the members' range and the best model.

autoplot.rashomon_importance <- function(object, variables = NULL, labels = NULL, ylabel = NULL,
                                         ...) {
  object <- drawable(object)
  table <- object$tables$estimates
  table$part <- part_names(object, table, c("data", "class"))
  full <- table[table$variable == "_full_model_", ]
  table <- only_variables(table[!table$variable %in% c("_full_model_", "_baseline_"), ], variables)
  table$item <- labelled(table$variable, with_variable_labels(labels, list(object)))
  reference <- if (nrow(full)) full[c("part", "estimate")] else data.frame(estimate = 0)
  reference$key <- if (identical(object$info$type, "variable_importance")) {
    capital(object$drawing$labels$unshuffled)
  }
  interval_plot(object, table, ylabel, reference, ...)
}

autoplot.rashomon_contributions <- function(object, variables = NULL, labels = NULL,
                                            ylabel = NULL, ...) {
  object <- drawable(object)
  table <- object$tables$estimates
  table$part <- part_names(object, table, c("row", "class"))
  table <- only_variables(table[order(in_order(table$part), -abs(table$estimate)), ], variables)
  labels <- with_variable_labels(labels, list(object))
  table$item <- paste(labelled(table$variable, labels), "=", table$value)
  interval_plot(object, table, ylabel, data.frame(estimate = 0), ...)
}

autoplot.rashomon_prediction <- function(object, ylabel = NULL, ...) {
  object <- drawable(object)
  table <- object$tables$estimates
  if (object$drawing$names_each_row) {
    table$part <- part_names(object, table, "class")
    table$item <- part_names(object, table, "row")
    return(interval_plot(object, table, ylabel, NULL, ...))
  }
  name <- object$drawing$labels$sorted_rows
  place <- function(values) rank(values, ties.method = "first")
  table$x <- stats::ave(table$estimate, part_names(object, table, "class"), FUN = place)
  table[c("variable", "level", "row")] <- list(factor(name), NA, NULL)
  object$tables <- list(estimates = table)
  object$drawing$panels <- stats::setNames(list(list(kind = "numeric")), name)
  autoplot.rashomon_profile(object, ylabel = ylabel, best = FALSE, ...)
}

interval_plot <- function(x, table, ylabel, reference, letters = FALSE, scales = "shared",
                          ncol = NULL, theme = "paper", font_size = 8) {
  look <- look_of(theme)
  table$part <- in_order(table$part)
  # A line of its own for each row of the table, so that every panel keeps its order.
  table$line <- factor(seq_len(nrow(table)), rev(seq_len(nrow(table))))
  items <- stats::setNames(wrapped(table$item, 36), table$line)
  main <- pens(x$drawing$main, look)
  best <- if (!is.null(x$drawing$best)) pen(x$drawing$best, look$accent, "blank", 5)
  main$linetype <- "blank"
  rule <- if (!is.null(reference$key)) pen(reference$key[1], look$ink, "22", NA)
  dot <- function(column, key) {
    ggplot2::geom_point(ggplot2::aes(.data[[column]], colour = !!key, shape = !!key), size = 1.5)
  }
  ncol <- ncol %||% min(2, nlevels(table$part))
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$line)) +
    range_boxes(x$drawing$bands$name, main$colour) +
    reference_line(reference, levels(table$part), look) +
    dot("estimate", main$key) +
    (if (!is.null(best)) dot("best", best$key)) +
    pen_scales(rbind(main, best, rule))[if (is.null(rule)) -2 else TRUE] +
    ggplot2::scale_y_discrete(labels = items) +
    part_facets(table$part, letters, scales, ncol) +
    ggplot2::labs(x = ylabel %||% x$drawing$value_axis, y = NULL) +
    theme_rashomon(theme, font_size)
  text_lines <- max(lengths(strsplit(items, "\n")))
  panel <- 10 + max(table(table$part)) * (2 + 3 * text_lines)
  with_height(figure, 20 + panel * ceiling(nlevels(table$part) / ncol))
}

range_boxes <- function(name, colour) {
  if (!length(name)) return(NULL)
  box <- ggplot2::aes(
    (.data$members_low + .data$members_high) / 2,
    width = .data$members_high - .data$members_low, fill = "band"
  )
  list(
    ggplot2::geom_tile(box, height = 0.55),
    band_scale(data.frame(key = "band", colour = tint(colour, 0.25), name, depth = 1))
  )
}

reference_line <- function(reference, parts, look) {
  if (is.null(reference)) return(NULL)
  if (!is.null(reference$part)) reference$part <- factor(reference$part, parts)
  at <- ggplot2::aes(xintercept = .data$estimate)
  if (is.null(reference$key)) {
    return(ggplot2::geom_vline(at, reference, colour = tint(look$ink, 0.5), linewidth = 0.25))
  }
  at[c("colour", "linetype")] <- ggplot2::aes(.data$key, .data$key)
  ggplot2::geom_vline(at, reference, linewidth = 0.3, key_glyph = "path")
}

part_facets <- function(parts, letters, scales, ncol) {
  is_shared <- one_of(scales, c("shared", "free"), "scales") == "shared"
  if (identical(levels(parts), "")) return(NULL)
  ggplot2::facet_wrap(
    "part",
    ncol = ncol, scales = if (is_shared) "free_y" else "free", axes = "all",
    labeller = panel_titles(function(values) paste(values$part), letters, FIGURE_CHARACTERS / ncol)
  )
}

autoplot.rashomon_performance <- function(object, metrics = NULL, letters = FALSE, ncol = NULL,
                                          theme = "paper", font_size = 8, ...) {
  rlang::check_dots_empty()
  object <- drawable(object)
  table <- object$tables$models
  titles <- unlist(object$info$metrics)
  metrics <- vapply(metrics %||% utils::head(names(titles), 4), one_of, "", names(titles), "metric")
  table <- table[table$metric %in% metrics, ]
  table$metric <- factor(table$metric, metrics)
  table$model <- factor(table$model, rev(unique(table$model)))
  look <- look_of(theme)
  sides <- c(object$drawing$labels$in_set, object$drawing$labels$outside_set)
  keys <- pen(sides, c(look$palette[1], "grey45"), "blank", c(16, 1))
  table$key <- keys$key[2 - table$in_set]
  ncol <- ncol %||% min(4, length(metrics))
  title <- function(values) capital(titles[as.character(values$metric)])
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$model)) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$key, shape = .data$key), size = 1.5) +
    pen_scales(keys[keys$key %in% table$key, ])[-2] +
    ggplot2::scale_x_continuous(breaks = few_breaks) +
    ggplot2::scale_y_discrete(labels = function(models) wrapped(models, 36)) +
    ggplot2::facet_wrap(
      "metric",
      ncol = ncol, scales = "free_x", strip.position = "bottom", axes = "all",
      axis.labels = "all_x", labeller = panel_titles(title, letters, FIGURE_CHARACTERS / ncol)
    ) +
    ggplot2::labs(x = NULL, y = NULL) +
    theme_rashomon(theme, font_size)
  with_height(figure, 12 + (14 + 4.5 * nlevels(table$model)) * ceiling(length(metrics) / ncol))
}

few_breaks <- function(limits) {
  breaks <- pretty(limits, 4)
  breaks <- breaks[breaks >= limits[1] & breaks <= limits[2]]
  if (length(breaks) > 3) breaks[c(TRUE, FALSE)] else breaks
}
