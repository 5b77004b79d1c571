# Contrasts as a forest plot.

#' @export
autoplot.rashomon_contrast <- function(object, variables = NULL, labels = NULL, ylabel = NULL,
                                       ylim = NULL, percent = FALSE, width = "double",
                                       letters = FALSE, scales = "shared", ncol = 1,
                                       theme = "paper", font_size = 8, ...) {
  rlang::check_dots_empty()
  object <- drawable(object, labels)
  drawing <- object$drawing
  crowding <- crowding_of(width, font_size)
  table <- forest_places(only_variables(cbind(object$tables$estimates, drawing$rows), variables))
  table$item <- paste0(labelled(table$variable, variable_labels(object)), ": ", table$compared)
  look <- look_of(theme)
  main <- pens(unique(table$series), look)
  # A box of the models' range on its own would look like a sure result.
  known <- table[!is.na(table$estimate), ]
  lines <- table[!duplicated(table$line), ]
  tops <- data.frame(part = unique(table$part), y = tapply(table$line, table$part, max) + 0.9)
  bottoms <- data.frame(part = tops$part, y = tapply(table$line, table$part, min) - 0.5)
  items <- wrapped(lines$item, round(36 / crowding))
  numbers <- ggplot2::dup_axis(
    breaks = c(table$y, tops$y), labels = c(table$numbers, rep(drawing$numbers_heading, nrow(tops)))
  )
  point <- ggplot2::aes(colour = .data$series, shape = .data$series)
  figure <- ggplot2::ggplot(known, ggplot2::aes(.data$estimate, .data$y)) +
    ggplot2::geom_blank(ggplot2::aes(x = drawing$null_value), rbind(tops, bottoms)) +
    pen_scales(main, crowding) +
    forest_boxes(known, drawing$bands, main, crowding) +
    reference_line(drawing$null_value, look) +
    interval_lines(drawing$bands, look) +
    ggplot2::geom_point(point, size = 1.6) +
    value_axis("x", percent, ylim, is_ratio(object)) +
    (if (is_ratio(object)) ratio_axis("x")) +
    ggplot2::scale_y_continuous(
      breaks = lines$line, labels = items, sec.axis = numbers, expand = c(0, 0.01)
    ) +
    part_facets(table$part, letters, scales, ncol) +
    ggplot2::labs(x = wrapped(ylabel %||% drawing$value_axis, round(70 / crowding)), y = NULL) +
    theme_rashomon(theme, font_size) +
    ggplot2::theme(
      axis.line.y.right = ggplot2::element_blank(), axis.ticks.y.right = ggplot2::element_blank(),
      panel.grid.major.y = ggplot2::element_blank()
    )
  pitch <- max(2 + 3 * max(lengths(strsplit(items, "\n"))), 4.4 * nrow(main)) * font_size / 8
  panel <- 12 + (nrow(lines) / nrow(tops) + 0.5) * pitch
  with_size(figure, width, 28 + 2 * nrow(main) + panel * ceiling(nrow(tops) / ncol))
}

# Each panel has its own stretch of the y axis, so that each can have its own column of numbers.
forest_places <- function(table) {
  table$part <- in_order(table$part)
  line <- as.integer(in_order(paste(as.integer(table$variable), table$compared)))
  series <- as.integer(in_order(table$series))
  table$line <- -line - (max(line) + 2) * as.integer(table$part)
  table$slot <- 0.8 / max(series)
  table$y <- table$line - (series - (max(series) + 1) / 2) * table$slot
  table
}

forest_boxes <- function(table, bands, main, crowding) {
  if (!length(name <- bands$name[bands$low == "members_low"])) return(NULL)
  box <- ggplot2::aes(
    xmin = .data$members_low, xmax = .data$members_high, fill = .data$series,
    ymin = .data$y - 0.375 * .data$slot, ymax = .data$y + 0.375 * .data$slot
  )
  fills <- data.frame(key = main$key, colour = tint(main$colour, 0.25), name, depth = 3)
  list(ggplot2::geom_rect(box, table, inherit.aes = FALSE, na.rm = TRUE), band_scale(fills, crowding))
}
