# Panels that each have their own kind of axis: numbers, levels or dates.
# ggplot2 gives all panels one kind, so levels stand at 1, 2, ... and dates at
# their day, and each panel's scale gets its own breaks and labels.

# Of text in ggplot2's own themes across a double column. A panel's share of them is its `room`.
FIGURE_CHARACTERS <- 105

# For each variable of `table`: its kind, time zone and levels.
axes_of <- function(table, variables, suffix = "") {
  column <- function(name) table[[paste0(name, suffix)]]
  levels <- split(as.character(column("level")), column("variable"), drop = TRUE)
  Map(function(name, found) {
    c(variables[[name]], list(levels = unique(found[!is.na(found)])))
  }, names(levels), levels)
}

positions <- function(table, axes, suffix = "") {
  column <- function(name) table[[paste0(name, suffix)]]
  x <- column("x")
  for (name in names(axes)) {
    if (!length(axes[[name]]$levels)) next
    rows <- column("variable") == name
    x[rows] <- match(column("level")[rows], axes[[name]]$levels)
  }
  x
}

default_ncol <- function(n_panels, axes, crowding) {
  most_levels <- max(lengths(lapply(axes, `[[`, "levels")))
  usual <- if (n_panels == 4) 2 else if (n_panels <= 6 || n_panels == 9) 3 else 4
  max(1, min(n_panels, usual, round(4 / crowding), (64 / crowding) %/% max(1, most_levels)))
}

# The angle at which a panel's levels do not touch.
level_angle <- function(levels, room) {
  each <- room / length(levels)
  if (max(nchar(unlist(strsplit(levels, " ")), "width"), 0) + 1 <= each) 0 else 90
}

level_labels <- function(levels, room) {
  each <- room / length(levels)
  if (level_angle(levels, room) == 0) {
    return(vapply(strwrap(levels, each, simplify = FALSE), paste, "", collapse = "\n"))
  }
  lines <- max(1, floor(each / 2.6))
  wrapped(levels, max(14, ceiling(max(nchar(levels)) / lines) + 4))
}

# The height in millimetres that upright level names add to a row of panels.
level_height <- function(axis, room) {
  if (!length(axis$levels) || level_angle(axis$levels, room) == 0) return(0)
  1.5 * max(nchar(unlist(strsplit(level_labels(axis$levels, room), "\n"))))
}

as_times <- function(days, axis) {
  zone <- axis$time_zone %||% "UTC"
  # R counts a fixed offset westwards, and Python eastwards.
  if (grepl("^UTC[+-]", zone)) zone <- chartr("+-", "-+", zone)
  as.POSIXct(round(days * 86400), tz = zone)
}

date_labels <- function(times) {
  is_all <- function(part, value) all(format(times[!is.na(times)], part) == value)
  if (!is_all("%H%M%S", "000000")) {
    return(format(times, if (is_all("%S", "00")) "%H:%M\n%Y-%m-%d" else "%H:%M:%S\n%Y-%m-%d"))
  }
  if (is_all("%m%d", "0101")) return(format(times, "%Y"))
  format(times, if (is_all("%d", "01")) "%b\n%Y" else "%d %b\n%Y")
}

fit_scale <- function(scale, axis, room, is_x) {
  if (length(axis$levels)) {
    scale$breaks <- seq_along(axis$levels)
    scale$limits <- sort(scale$transform(c(0.5, length(axis$levels) + 0.5))) # the user's may be a log
    scale$minor_breaks <- NULL
    scale$expand <- ggplot2::expansion()
    scale$labels <- if (is_x) level_labels(axis$levels, room) else wrapped(axis$levels, 24)
    if (is_x && level_angle(axis$levels, room)) scale$guide <- ggplot2::guide_axis(angle = 90)
  } else if (identical(axis$kind, "date") && scale$get_transformation()$name == "identity") {
    scale$breaks <- function(limits) as.numeric(pretty(as_times(limits, axis), n = 4)) / 86400
    scale$labels <- function(days) date_labels(as_times(days, axis))
  }
  if (!length(axis$levels)) scale$guide <- ggplot2::guide_axis(check.overlap = TRUE)
}

# `facet_wrap`, with each panel's axes taken from its `variable` and `variable2`.
facet_axes <- function(facets, x_axes, y_axes = NULL, ncol, room, ...) {
  wrap <- ggplot2::facet_wrap(facets, ncol = ncol, ...)
  init_scales <- function(layout, x_scale = NULL, y_scale = NULL, params) {
    scales <- ggplot2::FacetWrap$init_scales(layout, x_scale, y_scale, params)
    for (i in seq_len(nrow(layout))) {
      if (!is.null(x_scale)) {
        axis <- x_axes[[as.character(layout$variable[i])]]
        fit_scale(scales$x[[layout$SCALE_X[i]]], axis, room, TRUE)
      }
      if (!is.null(y_scale) && !is.null(y_axes)) {
        axis <- y_axes[[as.character(layout$variable2[i])]]
        fit_scale(scales$y[[layout$SCALE_Y[i]]], axis, room, FALSE)
      }
    }
    scales
  }
  ggplot2::ggproto(NULL, wrap, init_scales = init_scales)
}

# A labeller that gives each panel one title, from `title(facet values)`.
panel_titles <- function(title, letters, room) {
  function(values) {
    titles <- title(values)
    if (isTRUE(letters)) letters <- c(base::letters, t(outer(base::letters, base::letters, paste0)))
    if (is.character(letters)) {
      if (length(letters) < length(titles)) fail("letters needs ", length(titles), " values.")
      titles <- paste0("(", letters[seq_along(titles)], ") ", titles)
    }
    list(wrapped(titles, max(6, floor(room) - 2)))
  }
}
