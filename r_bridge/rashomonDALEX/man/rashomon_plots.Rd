\name{rashomon_plots}
\alias{rashomon_plots}
\alias{autoplot}
\alias{plot.rashomon_result}
\alias{autoplot.rashomon_profile}
\alias{theme_rashomon}
\alias{rashomon_ggsave}
\title{Results as ggplots}
\description{
\code{plot} and \code{autoplot} return a ggplot for every result. \code{rashomon_ggsave} writes it
at a journal's width, and at a height that suits its panels.
}
\usage{
\method{plot}{rashomon_result}(x, ...)

\method{autoplot}{rashomon_profile}(object, ..., variables = NULL, labels = NULL, ylabel = NULL,
         letters = FALSE, scales = "shared", center = FALSE, members = FALSE,
         truth = NULL, geom = "aggregates", names = NULL, best = NULL,
         rug = TRUE, ncol = NULL, theme = "paper", font_size = 8,
         width = "double")

theme_rashomon(theme = "paper", font_size = 8)

rashomon_ggsave(path, plot, width = NULL, height = NULL, dpi = 600)
}
\arguments{
\item{x, object}{A result.}
\item{...}{More profiles to overlay, and for \code{plot} the options below.}
\item{variables}{The variables to show, in order.}
\item{labels, ylabel}{Axis labels by variable, as in \code{c(age = "Age (years)")}, and the label
  of the values.}
\item{letters}{\code{TRUE} for panel letters, or the letters.}
\item{scales}{\code{"shared"} or \code{"free"} axes of values.}
\item{center}{Centre each member's curve and draw the band of the shapes. Needs Python.}
\item{members}{Add each member's curve, coloured by family.}
\item{truth}{Known curves, as for \code{\link{rashomon_distance}}. Needs Python.}
\item{geom}{\code{"ice"} adds a sample of single rows' curves.}
\item{names}{Legend entries for overlaid profiles.}
\item{best, rug}{Whether to show the best model, and a sample of the data on the axis.}
\item{ncol}{Panels per row.}
\item{theme}{\code{"paper"}, \code{"grey"} or \code{"drwhy"}.}
\item{font_size}{In points.}
\item{path}{A PDF, SVG, EPS, PNG or TIFF file.}
\item{plot}{A ggplot.}
\item{width, height}{Millimetres. \code{"single"} is 89 and \code{"double"} 183. A profile is laid
  out for its \code{width}, and saved at it by default.}
\item{dpi}{For PNG and TIFF.}
}
\details{
Panels are facets of \code{variable}. In a categorical variable's panel the levels stand at
\code{x = 1, 2, ...}, and dates stand at their day since 1970.

Contrasts take \code{variables}, \code{labels}, \code{ylabel}, \code{letters}, \code{scales},
\code{ncol}, \code{theme} and \code{font_size}.
Surfaces also take \code{value = "spread"}, and performance takes \code{metrics}.
}
\value{A ggplot, a ggplot theme, or the path (invisibly).}
