# Calibration curves and residual plots. Python lists their marks.

#' @export
autoplot.rashomon_diagnostics <- function(object, labels = NULL, ylabel = NULL, ylim = NULL,
                                          percent = FALSE, letters = FALSE, ncol = NULL,
                                          theme = "paper", font_size = 8, width = NULL, ...) {
  rlang::check_dots_empty()
  drawing <- drawable(object, labels)$drawing
  marks <- drawing$marks
  panels <- drawing$fit_panels
  width <- width %||% if (nrow(panels) == 1) "single" else "double"
  look <- look_of(theme)
  marks$key <- unlist(drawing$layers)[marks$layer]
  layer <- function(name) marks[marks$layer == name, ]
  keys <- pen(
    unlist(drawing$layers[c("estimate", "members", "rows", "reference")]),
    c(look$palette[1], tint(look$palette[1], 0.35), tint(look$ink, 0.35), look$accent),
    c("solid", "solid", "blank", "42"), c(16, NA, 16, NA)
  )
  line <- ggplot2::aes(colour = .data$key, linetype = .data$key, group = .data$curve)
  point <- ggplot2::aes(colour = .data$key, shape = .data$key)
  limits <- ggplot2::aes(ymin = .data$low, ymax = .data$high, linewidth = !!drawing$layers$interval)
  is_alone <- nrow(panels) == 1
  ncol <- ncol %||% min(nrow(panels), max(1, round(3 / crowding_of(width, font_size))))
  title <- function(values) paste("x:", panels$x[values$panel + 1])
  figure <- ggplot2::ggplot(marks, ggplot2::aes(.data$x, .data$y)) +
    pen_scales(keys[keys$key %in% marks$key, ], crowding_of(width, font_size)) +
    ggplot2::geom_point(point, layer("rows"), size = 0.4) +
    ggplot2::geom_line(line, layer("members"), linewidth = 0.2) +
    ggplot2::geom_line(line, layer("reference"), linewidth = 0.3) +
    (if (!all(is.na(marks$low))) {
      list(ggplot2::geom_linerange(limits, layer("estimate"), na.rm = TRUE), interval_scale())
    }) +
    ggplot2::geom_line(line, layer("estimate"), linewidth = 0.4) +
    ggplot2::geom_point(point, layer("estimate"), size = 1.5) +
    (if (!is_alone) {
      labeller <- panel_titles(title, letters, FIGURE_CHARACTERS / ncol)
      ggplot2::facet_wrap("panel", ncol = ncol, scales = "free", labeller = labeller)
    }) +
    value_axis("y", percent, ylim) +
    (if (percent && object$info$set$task != "regression") value_axis("x", TRUE, NULL)) +
    ggplot2::labs(x = if (is_alone) panels$x, y = ylabel %||% panels$y[1]) +
    theme_rashomon(theme, font_size)
  with_size(figure, width, 30 + 62 * ceiling(nrow(panels) / ncol))
}
