# Colours, line styles, text and files, as in the Python figures.

looks <- list(
  # Okabe and Ito's palette, with a darker yellow.
  paper = list(
    ink = "#000000", accent = "#d55e00",
    palette = c("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#6b4c9a", "#8c7a00"),
    ramp = c("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
  ),
  grey = list(
    ink = "#000000", accent = "#555555",
    palette = c("#000000", "#666666", "#333333", "#8c8c8c", "#4d4d4d"),
    ramp = c("#eeeeee", "#000000")
  ),
  drwhy = list(
    ink = "#371ea3", accent = "#f05a71",
    palette = c("#4378bf", "#46bac2", "#ae2c87", "#ffa58c", "#8bdcbe", "#371ea3", "#c9a227"),
    ramp = c("#c7f5bf", "#8bdcbe", "#46bac2", "#4378bf", "#371ea3")
  )
)

look_of <- function(theme) looks[[one_of(theme, names(looks), "theme")]]

#' @rdname rashomon_plots
#' @export
theme_rashomon <- function(theme = "paper", font_size = 8) {
  text <- ggplot2::element_text(colour = look_of(theme)$ink, size = font_size)
  base <- if (theme == "drwhy") ggplot2::theme_minimal else ggplot2::theme_classic
  base(font_size, base_line_size = 0.28) + ggplot2::theme(
    axis.text = text, axis.title = text, strip.text = text, legend.text = text,
    legend.title = text, strip.background = ggplot2::element_blank(), strip.placement = "outside",
    strip.clip = "off", panel.grid.minor = ggplot2::element_blank(),
    panel.spacing.x = ggplot2::unit(1.6 * font_size, "pt"),
    panel.spacing.y = ggplot2::unit(font_size, "pt"),
    legend.position = "bottom", legend.box = "vertical", legend.location = "plot",
    legend.spacing.y = ggplot2::unit(2, "pt"), legend.margin = ggplot2::margin(),
    legend.key.height = ggplot2::unit(1.2 * font_size, "pt"),
    legend.key.width = ggplot2::unit(2.6 * font_size, "pt"),
    plot.margin = ggplot2::margin(4, 1.5 * font_size, 4, 4),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA)
  )
}

pen <- function(key, colour, linetype, shape) data.frame(key, colour, linetype, shape)

# Colour, dash and marker all change, so that curves differ in print without colour.
pens <- function(keys, look) {
  cycle <- function(values) rep_len(values, length(keys))
  dashes <- c("solid", "42", "6212", "22", "82", "311111")
  pen(keys, cycle(look$palette), cycle(dashes), cycle(c(16, 15, 17, 3, 8)))
}

# Legends name their own place and have no title, so that any theme or scale can be added.
pen_scales <- function(pens, crowding = 1) {
  pens <- pens[!duplicated(pens$key), ]
  room <- legend_room(crowding)
  ncol <- max(1, min(nrow(pens), (125 / crowding - 16) %/% (min(room, max(nchar(pens$key))) + 8)))
  guide <- ggplot2::guide_legend(order = 1, ncol = ncol, byrow = TRUE, position = "bottom")
  is_long <- any(nchar(pens$key) > room)
  labels <- if (is_long) function(key) wrapped(key, room) else ggplot2::waiver()
  aesthetics <- c("colour", "linetype", "shape")
  scales <- lapply(aesthetics, function(aesthetic) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      values = stats::setNames(pens[[aesthetic]], pens$key), labels = labels
    )
  })
  # Gives every scale the same keys in the same order, which is what merges their legends.
  keys <- ggplot2::aes(colour = .data$key, linetype = .data$key, shape = .data$key)
  c(scales, list(
    ggplot2::geom_blank(keys, data.frame(key = in_order(pens$key)), inherit.aes = FALSE),
    ggplot2::guides(colour = guide, linetype = guide, shape = guide),
    ggplot2::labs(colour = NULL, linetype = NULL, shape = NULL)
  ))
}

# In characters. `crowding` is how much less text fits than in a double column at 8 pt.
legend_room <- function(crowding) max(20, min(70, round(72 / crowding)))

crowding_of <- function(width, font_size) 183 / millimetres(width) * font_size / 8

# `bands` has `key`, `colour` and `name`. Bands of one name share a legend entry,
# whose grey follows `depth`: 1 and 2 for transparent outer and inner bands, 3 for opaque ones.
band_scale <- function(bands, crowding = 1) {
  named <- bands[!duplicated(bands$name), ]
  greys <- c("grey45", "grey20", "grey85")
  guide <- ggplot2::guide_legend(
    order = 2, ncol = 1, position = "top",
    override.aes = if (nrow(named) < nrow(bands)) list(fill = greys[named$depth]) else list()
  )
  scale <- ggplot2::scale_fill_manual(
    values = stats::setNames(bands$colour, bands$key), breaks = named$key,
    labels = wrapped(capital(named$name), legend_room(crowding)), guide = guide
  )
  list(scale, ggplot2::labs(fill = NULL))
}

# The legend of confidence intervals that are lines, which map their name to `linewidth`.
interval_scale <- function() {
  guide <- ggplot2::guide_legend(order = 3, position = "top")
  list(
    ggplot2::scale_discrete_manual("linewidth", values = 0.3, guide = guide),
    ggplot2::labs(linewidth = NULL)
  )
}

# `ylim` zooms, so that a band which passes it is cut off and not dropped.
value_axis <- function(side, percent, ylim, is_ratio = FALSE) {
  if (percent && is_ratio) fail("percent = TRUE is for probabilities and shares, not for ratios.")
  if (!is.null(ylim) && length(ylim) != 2) fail("ylim must be two numbers, such as c(0, 1).")
  scale <- if (side == "x") ggplot2::scale_x_continuous else ggplot2::scale_y_continuous
  zoom <- stats::setNames(list(ylim), paste0(side, "lim"))
  list(
    if (percent) scale(labels = as_percent),
    if (!is.null(ylim)) do.call(ggplot2::coord_cartesian, zoom)
  )
}

as_percent <- function(values) paste0(format(100 * values, trim = TRUE, scientific = FALSE), "%")

# The colour as it would look at that opacity on white. EPS has no transparency.
tint <- function(colour, strength) {
  grDevices::rgb(t(1 - strength * (1 - grDevices::col2rgb(colour) / 255)))
}

capital <- function(text) paste0(toupper(substr(text, 1, 1)), substring(text, 2))

# Breaks lines after a space or a mark where there is one, and drops no text.
wrapped <- function(text, width) {
  pattern <- sprintf("(.{1,%d}$|.{%d,%d}[ _.-]|.{%d})", width, width %/% 3, width - 1, width)
  gsub(" ?\n$| (?=\n)", "", gsub(pattern, "\\1\n", text, perl = TRUE), perl = TRUE)
}

variable_labels <- function(...) {
  variables <- do.call(c, lapply(list(...), function(x) x$info$variables))
  unlist(lapply(variables, `[[`, "label"))
}

labelled <- function(variables, labels) {
  variables <- as.character(variables)
  given <- match(variables, as_utf8(names(labels)))
  ifelse(is.na(given), variables, as.character(unlist(labels))[given])
}

# The group, class or row of each line of `table`, as in "gender = male".
part_names <- function(x, table, keys) {
  parts <- lapply(intersect(keys, names(table)), function(key) {
    if (key == "data") return(unlist(x$drawing$sources[table$data], use.names = FALSE))
    paste0(x$drawing$prefixes[[key]], table[[key]])
  })
  Reduce(joined, parts, character(nrow(table)))
}

joined <- function(a, b) paste0(a, ifelse(nzchar(a) & nzchar(b), ", ", ""), b)

in_order <- function(values) factor(values, unique(values))

# The size in millimetres at which the panels and the legend have room.
with_size <- function(plot, width, height) {
  attr(plot, "rashomon_width") <- width
  attr(plot, "rashomon_height") <- height
  plot
}

millimetres <- function(width) {
  widths <- c(single = 89, double = 183)
  if (is.character(width)) widths[[one_of(width, names(widths), "width")]] else width
}

#' @rdname rashomon_plots
#' @export
rashomon_ggsave <- function(path, plot, width = NULL, height = NULL, dpi = 600) {
  width <- millimetres(width %||% attr(plot, "rashomon_width") %||% "double")
  # Cairo embeds fonts and writes any script.
  devices <- list(pdf = grDevices::cairo_pdf, eps = grDevices::cairo_ps, svg = grDevices::svg)
  ggplot2::ggsave(
    path, plot,
    device = devices[[tolower(tools::file_ext(path))]], width = width,
    height = height %||% attr(plot, "rashomon_height") %||% (0.62 * width),
    units = "mm", dpi = dpi, limitsize = FALSE, bg = "white"
  )
  invisible(path)
}
