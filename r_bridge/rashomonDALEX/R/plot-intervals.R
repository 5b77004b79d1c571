# Results with one line for each item: the mean, any confidence interval, and the models.

#' @export
autoplot.rashomon_importance <- function(object, variables = NULL, max_vars = NULL, labels = NULL,
                                         ylabel = NULL, ...) {
  object <- drawable(object, labels)
  table <- object$drawing$items
  table$part <- part_names(object, table, c("data", "class"))
  table$item <- labelled(table$variable, variable_labels(object))
  table <- strongest(table, object, variables, max_vars)
  interval_plot(object, table, ylabel, object$drawing$null_value, ...)
}

#' @export
autoplot.rashomon_interactions <- function(object, variables = NULL, max_vars = 10, labels = NULL,
                                           ylabel = NULL, ...) {
  object <- drawable(object, labels)
  interval_plot(object, strongest(object$drawing$items, object, variables, max_vars), ylabel, 0, ...)
}

# In each part, the first lines that are about one of `variables`. `id` finds their members.
strongest <- function(table, x, variables, most) {
  table$id <- seq_len(nrow(table))
  if (!is.null(variables)) {
    known <- union(table$variable, names(x$info$variables))
    variables <- vapply(as_utf8(variables), one_of, "", known, "variable")
    table <- table[table$variable %in% variables | (table[["other"]] %||% "") %in% variables, ]
  }
  table[stats::ave(table$id, table$part, FUN = seq_along) <= (most %||% Inf), ]
}

#' @export
autoplot.rashomon_contributions <- function(object, variables = NULL, labels = NULL,
                                            ylabel = NULL, ...) {
  object <- drawable(object, labels)
  table <- object$tables$estimates
  table$part <- part_names(object, table, c("row", "class"))
  table <- only_variables(table[order(in_order(table$part), -abs(table$estimate)), ], variables)
  table$item <- paste(labelled(table$variable, variable_labels(object)), "=", table$value)
  interval_plot(object, table, ylabel, 0, ...)
}

#' @export
autoplot.rashomon_prediction <- function(object, labels = NULL, ylabel = NULL, ...) {
  object <- drawable(object, labels)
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

interval_plot <- function(x, table, ylabel, reference, ylim = NULL, percent = FALSE, letters = FALSE,
                          scales = "shared", ncol = NULL, theme = "paper", font_size = 8,
                          width = NULL) {
  look <- look_of(theme)
  drawing <- x$drawing
  table$part <- in_order(table$part)
  width <- width %||% if (nlevels(table$part) == 1) "single" else "double"
  crowding <- crowding_of(width, font_size)
  # A line of its own for each row of the table, so that every panel keeps its order.
  table$line <- factor(seq_len(nrow(table)), rev(seq_len(nrow(table))))
  room <- if (nlevels(table$part) > 1 || crowding > 1.5) 26 else 36
  items <- stats::setNames(wrapped(table$item, room), table$line)
  main <- pens(drawing$main, look)
  best <- if (!is.null(drawing$best)) pen(drawing$best, look$accent, "blank", 5)
  has_cloud <- !is.null(drawing[["members"]]) && !is.null(best)
  each <- if (has_cloud) pen(drawing$labels$each_model, tint(main$colour, 0.5), "blank", 16)
  above <- ggplot2::position_nudge(y = 0.17 * has_cloud)
  dot <- function(values, key, size, ...) {
    ggplot2::geom_point(ggplot2::aes(!!values, colour = !!key, shape = !!key), size = size, ...)
  }
  cloud <- lapply(seq_along(drawing[["offsets"]])[has_cloud], function(k) {
    below <- ggplot2::position_nudge(y = -drawing$offsets[k])
    values <- drawing$members[k, table$id]
    list(
      dot(values, each$key, 0.6, position = below),
      if (k == 1) dot(values, best$key, 1.3, position = below)
    )
  })
  ncol <- ncol %||% min(max(1, round(2 / crowding)), nlevels(table$part))
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$line)) +
    pen_scales(rbind(main, each, best), crowding) +
    (if (!has_cloud) range_boxes(drawing$bands, main$colour, crowding)) +
    reference_line(reference, look) +
    interval_lines(drawing$bands, look, position = above) +
    dot(table$estimate, main$key, 1.7, position = above) +
    cloud +
    (if (!has_cloud && !is.null(best)) dot(table$best, best$key, 1.5)) +
    ggplot2::scale_y_discrete(labels = items) +
    value_axis("x", percent, ylim, is_ratio(x)) +
    part_facets(table$part, letters, scales, ncol) +
    ggplot2::labs(x = wrapped(ylabel %||% drawing$value_axis, round(70 / crowding)), y = NULL) +
    theme_rashomon(theme, font_size)
  text_lines <- max(lengths(strsplit(items, "\n")))
  panel <- 10 + max(table(table$part)) * (3.5 + 3 * text_lines)
  with_size(figure, width, 24 + 8 * crowding + panel * ceiling(nlevels(table$part) / ncol))
}

range_boxes <- function(bands, colour, crowding) {
  if (!length(name <- bands$name[bands$low == "members_low"])) return(NULL)
  box <- ggplot2::aes(
    (.data$members_low + .data$members_high) / 2,
    width = .data$members_high - .data$members_low, fill = "band"
  )
  list(
    ggplot2::geom_tile(box, height = 0.55),
    band_scale(data.frame(key = "band", colour = tint(colour, 0.25), name, depth = 1), crowding)
  )
}

interval_lines <- function(bands, look, ...) {
  if (!length(name <- capital(bands$name[bands$low == "conf_low"]))) return(NULL)
  line <- ggplot2::aes(xmin = .data$conf_low, xmax = .data$conf_high, linewidth = !!name)
  list(
    ggplot2::geom_linerange(
      line,
      colour = look$ink, orientation = "y", key_glyph = "path", na.rm = TRUE, ...
    ),
    interval_scale()
  )
}

reference_line <- function(value, look) {
  if (is.null(value)) return(NULL)
  ggplot2::geom_vline(xintercept = value, colour = tint(look$ink, 0.5), linewidth = 0.25)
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

#' @export
autoplot.rashomon_performance <- function(object, metric = metrics, labels = NULL, ylabel = NULL,
                                          ylim = NULL, percent = FALSE, letters = FALSE,
                                          ncol = NULL, theme = "paper", font_size = 8,
                                          width = "double", ..., metrics = NULL) {
  rlang::check_dots_empty()
  object <- drawable(object, labels)
  table <- object$tables$models
  titles <- unlist(object$info$metrics)
  metric <- vapply(metric %||% names(titles)[1], one_of, "", names(titles), "metric")
  table <- table[table$metric %in% metric, ]
  table$metric <- factor(table$metric, metric)
  table$model <- factor(table$model, rev(unique(table$model)))
  look <- look_of(theme)
  sides <- c(object$drawing$labels$in_set, object$drawing$labels$outside_set)
  keys <- pen(sides, c(look$palette[1], "grey45"), "blank", c(16, 1))
  table$key <- keys$key[2 - table$in_set]
  ncol <- ncol %||% min(max(1, round(3 / crowding_of(width, font_size))), length(metric))
  title <- function(values) capital(titles[as.character(values$metric)])
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$estimate, .data$model)) +
    pen_scales(keys[keys$key %in% table$key, ], crowding_of(width, font_size)) +
    interval_lines(object$drawing$bands, look) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$key, shape = .data$key), size = 1.5) +
    value_axis("x", percent, ylim) +
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)) +
    ggplot2::scale_y_discrete(labels = function(models) wrapped(models, 36)) +
    (if (length(metric) > 1) {
      ggplot2::facet_wrap(
        "metric",
        ncol = ncol, scales = "free_x", axes = "all", axis.labels = "all_x",
        labeller = panel_titles(title, letters, FIGURE_CHARACTERS / ncol)
      )
    }) +
    ggplot2::labs(x = ylabel %||% if (length(metric) == 1) capital(titles[[metric]]), y = NULL) +
    theme_rashomon(theme, font_size)
  with_size(figure, width, 20 + (14 + 4.5 * nlevels(table$model)) * ceiling(length(metric) / ncol))
}
