# The marks in a panel of curves. Each function gives `layers`, and the `pens`
# that they add to the legend.

# Lines along numbers and dates, and points at levels.
value_marks <- function(table, column, pens, width, size = 2.5 * width) {
  table$estimate <- table[[column]]
  table$curve <- table[["curve"]] %||% table$key
  line <- ggplot2::aes(colour = .data$key, linetype = .data$key, group = .data$curve)
  point <- ggplot2::aes(colour = .data$key, shape = .data$key)
  list(pens = pens, layers = list(
    if (!all(table$is_point)) {
      ggplot2::geom_line(line, table[!table$is_point, ], linewidth = width, na.rm = TRUE)
    },
    if (any(table$is_point)) {
      ggplot2::geom_point(point, table[table$is_point, ], size = size, na.rm = TRUE)
    }
  ))
}

# `table` is from `band_rows`.
band_marks <- function(table, main, crowding) {
  if (!NROW(table)) return(NULL)
  table$fill <- paste(table$key, table$band)
  found <- table[!duplicated(table$fill), ]
  is_alone <- nrow(main) == 1
  colours <- main$colour[match(found$key, main$key)]
  names <- found$band
  owners <- if (is_alone) found$part else found$key
  if (length(unique(tapply(names, owners, toString))) > 1) names <- paste0(owners, ": ", names)
  strength <- if (is_alone) c(0.2, 0.5) else c(0.8, 1)
  colours <- unlist(Map(tint, colours, strength[found$depth]), use.names = FALSE)
  bands <- data.frame(key = found$fill, colour = colours, name = names, depth = found$depth)
  ribbon <- ggplot2::aes(ymin = .data$low, ymax = .data$high, fill = .data$fill)
  box <- ribbon
  ribbon["group"] <- ggplot2::aes(paste(.data$fill, .data$stretch))
  box[c("xmin", "xmax")] <- ggplot2::aes(.data$x - .data$slot * 0.3, .data$x + .data$slot * 0.3)
  layers <- lapply(split(table, table$depth), function(rows) {
    alpha <- if (is_alone) 1 else c(0.25, 0.45)[rows$depth[1]]
    list(
      if (!all(rows$is_point)) ggplot2::geom_ribbon(ribbon, rows[!rows$is_point, ], alpha = alpha),
      if (any(rows$is_point)) {
        ggplot2::geom_rect(
          box, rows[rows$is_point, ],
          alpha = alpha, inherit.aes = FALSE, show.legend = if (all(rows$is_point)) NA else FALSE
        )
      }
    )
  })
  list(layers = c(unname(layers), list(band_scale(bands, crowding))))
}

best_marks <- function(table, main, look) {
  table <- table[!is.na(table$best_name), ]
  if (!nrow(table)) return(NULL)
  is_alone <- nrow(main) == 1
  colours <- if (is_alone) look$accent else main$colour[match(table$key, main$key)]
  table$key <- if (is_alone) table$best_name else paste0(table$key, ": ", table$best_name)
  value_marks(table, "best", pen(table$key, colours, if (is_alone) "42" else "12", 5), 0.4, 1.4)
}

truth_marks <- function(table, name, look) {
  if (all(is.na(table[["truth"]]))) return(NULL)
  table <- table[!is.na(table$truth), ]
  table$curve <- table$key
  table$key <- name
  value_marks(table, "truth", pen(name, look$ink, "12", 4), 0.55)
}

thin_marks <- function(table, each, keys, colours) {
  if (is.null(table)) return(NULL)
  table$curve <- paste(table$key, table[[each]])
  table$key <- keys
  value_marks(table, "estimate", pen(keys, colours, "solid", 16), 0.2, 0.6)
}

member_marks <- function(models, look) {
  families <- pens(unique(models$family), look)
  own <- families[match(models$family, families$key), ]
  marks <- thin_marks(models, "model", own$key, own$colour)
  marks$pens <- families
  marks
}

ring_marks <- function(table, name) {
  if (!NROW(table)) return(NULL)
  ring <- pen(name, "#000000", "blank", 1)
  table$key <- ring$key
  table$is_point <- TRUE
  value_marks(table, "estimate", ring, 0, 2.6)
}

# On the axis, for grid values that have no estimate.
cross_marks <- function(table, name, look, is_zoomed) {
  if (!NROW(table)) return(NULL)
  table$key <- name
  cross <- ggplot2::aes(y = I(0), colour = .data$key, shape = .data$key)
  list(pens = pen(name, look$ink, "blank", 4), layers = list(
    ggplot2::geom_point(cross, table, size = 1.2), if (!is_zoomed) ggplot2::coord_cartesian(clip = "off")
  ))
}

# The line of no difference. At 1, the values are ratios.
null_marks <- function(value, look) {
  if (is.null(value)) return(NULL)
  line <- ggplot2::geom_hline(yintercept = value, colour = tint(look$ink, 0.5), linewidth = 0.25)
  list(layers = list(line, if (value == 1) ratio_axis("y")))
}

ratio_axis <- function(side) {
  scale <- if (side == "x") ggplot2::scale_x_log10 else ggplot2::scale_y_log10
  text <- function(values) trimws(formatC(values, digits = 10, format = "g", big.mark = ","))
  scale(breaks = ratio_breaks, labels = text)
}

ratio_breaks <- function(limits) {
  if (limits[2] / limits[1] < 3) return(pretty(limits))
  decades <- floor(log10(limits[1])):ceiling(log10(limits[2]))
  choices <- lapply(list(c(1, 1.5, 2, 3, 5, 7), c(1, 2, 5), c(1, 3), 1), outer, 10^decades)
  choices <- lapply(choices, function(breaks) breaks[breaks >= limits[1] & breaks <= limits[2]])
  Find(function(breaks) length(breaks) <= 7, choices) %||%
    10^decades[decades %% ceiling(length(decades) / 6) == 0]
}

rug_marks <- function(table, look) {
  if (!NROW(table)) return(NULL)
  # Marks are taller where values repeat, or whole numbers would all look equally common.
  ties <- stats::ave(as.numeric(table$x), table$variable, match(table$x, table$x), FUN = length)
  steps <- ceiling(4 * ties / pmax(4, stats::ave(ties, in_order(table$variable), FUN = max)))
  list(layers = lapply(unique(steps), function(step) {
    ggplot2::geom_rug(
      ggplot2::aes(.data$x), table[steps == step, ],
      inherit.aes = FALSE, colour = tint(look$ink, 0.65), linewidth = 0.14,
      length = ggplot2::unit(1.5 + 1.25 * step, "pt")
    )
  }))
}
