# Results drawn as coloured cells.

#' @export
autoplot.rashomon_surface <- function(object, value = "estimate", labels = NULL, ylabel = NULL,
                                      ylim = NULL, percent = FALSE, width = "double",
                                      letters = FALSE, ncol = NULL, theme = "paper",
                                      font_size = 8, ...) {
  rlang::check_dots_empty()
  object <- drawable(object, labels)
  table <- object$tables$estimates
  titles <- c(estimate = object$drawing$value_axis, spread = object$drawing$labels$spread)
  value <- one_of(value, names(titles), "value")
  labels <- variable_labels(object)
  x_axes <- axes_of(table, object$info$variables)
  y_axes <- axes_of(table, object$info$variables, "2")
  for (name in names(y_axes)) y_axes[[name]]$levels <- rev(y_axes[[name]]$levels) # from the top
  table$part <- in_order(part_names(object, table, c("class", "group")))
  table[c("x", "x2")] <- list(positions(table, x_axes), positions(table, y_axes, "2"))
  table[c("xmin", "xmax")] <- cell_edges(table$x, table$variable)
  table[c("ymin", "ymax")] <- cell_edges(table$x2, table$variable2)
  facets <- c("part", "variable", "variable2")
  n_panels <- nrow(unique(table[facets]))
  ncol <- ncol %||% min(n_panels, 2)
  room <- FIGURE_CHARACTERS / crowding_of(width, font_size) / ncol
  is_signed <- isTRUE(object$info$is_interaction_only) && value == "estimate" && theme != "grey"
  if (is_signed) ylim <- ylim %||% (c(-1, 1) * max(abs(table$estimate)))
  is_one_pair <- length(x_axes) == 1 && length(y_axes) == 1
  title <- function(values) {
    named <- lapply(values[c("variable", "variable2")], labelled, labels)
    pair <- sprintf("x: %s, y: %s", named$variable, named$variable2)
    joined(if (is_one_pair) "" else pair, as.character(values$part))
  }
  cell <- ggplot2::aes(
    xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax,
    fill = .data[[value]], colour = ggplot2::after_scale(.data$fill)
  )
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$x, .data$x2)) +
    ggplot2::geom_rect(cell, inherit.aes = FALSE, linewidth = 0.1) +
    facet_axes(
      facets, x_axes, y_axes, ncol, room,
      scales = "free", labeller = panel_titles(title, letters, room)
    ) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(
      x = if (is_one_pair) labelled(names(x_axes), labels),
      y = if (is_one_pair) labelled(names(y_axes), labels)
    ) +
    colour_bar(ylabel %||% titles[[value]], theme, font_size, is_signed, ylim, percent)
  below <- max(vapply(x_axes, level_height, 0, room))
  with_size(figure, width, 16 + (66 + below) * ceiling(n_panels / ncol))
}

# Cells meet halfway between grid values, which need not be evenly spaced.
cell_edges <- function(values, variable) {
  lapply(0:1, function(side) {
    stats::ave(values, droplevels(variable), FUN = function(own) {
      grid <- sort(unique(own))
      steps <- if (length(grid) > 1) diff(grid) else 1
      edges <- c(grid[1] - steps[1] / 2, grid + c(steps, steps[length(steps)])[seq_along(grid)] / 2)
      edges[match(own, grid) + side]
    })
  })
}

#' @export
autoplot.rashomon_disagreement <- function(object, theme = "paper", font_size = 8,
                                           width = "double", ...) {
  rlang::check_dots_empty()
  object <- drawable(object)
  table <- object$tables$estimates
  figure <- ggplot2::ggplot(table, ggplot2::aes(.data$model, .data$model2)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$estimate)) +
    ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 90)) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::coord_equal(expand = FALSE) +
    ggplot2::labs(x = NULL, y = NULL) +
    colour_bar(object$drawing$labels$disparity, theme, font_size)
  with_size(figure, width, 65 + 4 * nlevels(table$model))
}

colour_bar <- function(title, theme, font_size, is_signed = FALSE, limits = NULL, percent = FALSE) {
  look <- look_of(theme)
  list(
    ggplot2::scale_fill_gradientn(
      colours = if (is_signed) c(look$palette[1], "white", look$accent) else look$ramp,
      n.breaks = 4, limits = limits, labels = if (percent) as_percent else ggplot2::waiver(),
      oob = function(x, range = c(0, 1)) pmin(pmax(x, range[1]), range[2])
    ),
    ggplot2::labs(fill = title),
    ggplot2::guides(fill = ggplot2::guide_colourbar(position = "bottom")),
    theme_rashomon(theme, font_size),
    ggplot2::theme(legend.title.position = "top", legend.key.height = ggplot2::unit(6, "pt"))
  )
}
