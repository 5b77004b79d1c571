\name{as_dalex}
\alias{as_dalex}
\alias{as_dalex.rashomon_profile}
\title{Results in DALEX's classes}
\description{
Gives an object that DALEX's own \code{plot} draws, alone or with native ones. DALEX's classes
have no place for a band.
}
\usage{
as_dalex(x, ...)

\method{as_dalex}{rashomon_profile}(x, members = FALSE, variable_type = NULL, ...)
}
\arguments{
\item{x}{A result of \code{\link{model_profile}} for single variables, permutation
  \code{model_parts}, \code{predict_profile} or \code{predict_parts}.}
\item{members}{Each member instead of the set's mean. Not for \code{predict_profile}.}
\item{variable_type}{\code{"numerical"} or \code{"categorical"}, as one DALEX profile holds one
  kind. By default numerical, if there is such a variable.}
\item{...}{The options above.}
}
\value{An object of DALEX's class for that verb.}
