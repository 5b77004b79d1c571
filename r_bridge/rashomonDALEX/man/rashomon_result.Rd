\name{rashomon_result}
\alias{rashomon_result}
\alias{as.data.frame.rashomon_result}
\alias{tidy.rashomon_result}
\alias{tidy}
\alias{summary.rashomon_result}
\alias{rashomon_caption}
\alias{rashomon_disagreement}
\alias{rashomon_distance}
\title{Results as data}
\description{
A result is a plain list that survives \code{saveRDS}: \code{tables} holds tidy data frames, and
\code{info} the set, rows and band. \code{summary} is a data frame that prints with those facts,
and \code{rashomon_caption} states them for a figure.

\code{rashomon_disagreement} says how differently pairs of members shape their curves, and
\code{rashomon_distance} how far a profile is from known curves. These two need Python.
}
\usage{
\method{as.data.frame}{rashomon_result}(x, row.names = NULL, optional = FALSE, ...,
              table = "estimates")

\method{tidy}{rashomon_result}(x, table = "estimates", ...)

\method{summary}{rashomon_result}(object, ...)

rashomon_caption(x, ...)

rashomon_disagreement(profile, ...)

rashomon_distance(profile, truth)
}
\arguments{
\item{x, object}{A result.}
\item{profile}{A result of \code{\link{model_profile}}.}
\item{table}{\code{"estimates"}, \code{"models"} for each member's values, or another name in
  \code{x$tables}.}
\item{row.names}{A table's name, so that \code{as.data.frame(x, "models")} works.}
\item{optional}{Ignored.}
\item{truth}{A list by variable of functions, values on the grid, or vectors named by level.}
\item{...}{For \code{rashomon_disagreement}, \code{k}: how many different members to pick.
  For a profile's \code{summary}, \code{style = "paper"}: one row for the whole set.
  For a profile's \code{rashomon_caption}, the arguments that were given to \code{plot}, such as
  \code{center = TRUE}. These need Python.}
}
\value{
\code{as.data.frame} gives key columns, then the members' mean (\code{estimate}), confidence limits
if there are any (\code{conf_low}, \code{conf_high}), how far the members differ
(\code{members_low}, \code{members_high}) and the best model's value (\code{best}). A profile's keys are
\code{variable}, \code{x} (numbers, and dates as days since 1970) and \code{level}.
\code{tidy} gives the same with \code{conf.low} and \code{conf.high}.
}
