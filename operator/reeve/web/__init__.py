"""The web UI. `local` serves it for one user with their kubeconfig, and `server` for people who sign in with OIDC.

Both put together a `site.Site`, and `application` serves the same routes from it. A request becomes a `visit.Visit`.
Its handler in `pages` first asks `rights` whether the user may, then reads from `cache` or through the `client`
package, and renders one of `templates`. `views` holds the pure functions that work out what a page shows.

A page is live in a simple way. An event stream says only that something has changed, and then the script in `static`
fetches the page again and changes what differs. So every answer is authorised in one place, and rendered in one place.
"""
