\name{with_epsilon}
\alias{with_epsilon}
\alias{rashomon_leaderboard}
\alias{rashomon_rows}
\alias{rashomon_report}
\alias{rashomon_save}
\alias{rashomon_load}
\title{Inspect, widen, report and keep a set}
\description{
\code{with_epsilon} gives another set over the same models, without training or scoring again.
\code{rashomon_leaderboard} lists all models, best first. \code{rashomon_rows} gives the rows that
a verb uses. \code{rashomon_report} writes one HTML file that works offline.

\code{rashomon_save} writes a folder that \code{rashomon_load} and Python's
\code{rashomon_dalex.load} open. It holds the rows, the ranking and the models. R models are
stored with the variables that their formulas and predict functions name, and with the versions of
R and of their packages; a warning names any that differ when they are reopened.

A set also survives \code{saveRDS} and a cached knitr chunk, as it carries a copy of those files.
Sets from \code{with_epsilon} share that copy.
}
\usage{
with_epsilon(rset, epsilon, epsilon_type = NULL)

rashomon_leaderboard(rset)

rashomon_rows(rset, ...)

rashomon_report(rset, path, ...)

rashomon_save(x, path, overwrite = FALSE)

rashomon_load(path, trust = FALSE)
}
\arguments{
\item{rset}{A \code{\link{rashomon_set}}.}
\item{epsilon, epsilon_type}{The new tolerance, and \code{"relative"} or \code{"absolute"}; by
  default as before.}
\item{x}{A set or a result.}
\item{path}{The report's file, or the folder of a set or result.}
\item{trust}{Whether to open stored R and Python models, which can run any code. Without it the
  leaderboard, summary and rows work, and H2O models open.}
\item{overwrite}{Whether to replace an earlier one.}
\item{...}{For \code{rashomon_rows}: \code{data}, \code{N} and \code{random_state}. For
  \code{rashomon_report}: \code{overwrite} and the options of \code{\link{model_profile}}.}
}
\value{A set, a data frame, the path (invisibly), or what was saved.}
