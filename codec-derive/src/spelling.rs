//! What the spelling of a field's type tells. A macro sees no more than that, and an alias hides it.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{GenericArgument, Generics, Ident, Lifetime, Path, PathArguments, Type};

/// The standard types that decode their first type arguments, and how many of them.
const CONTAINERS: &[(&str, usize)] = &[
    ("Arc", 1),
    ("BTreeMap", 2),
    ("BTreeSet", 1),
    ("BinaryHeap", 1),
    ("Box", 1),
    ("Cell", 1),
    ("Cow", 1),
    ("HashMap", 2),
    ("HashSet", 1),
    ("LinkedList", 1),
    ("Option", 1),
    ("Rc", 1),
    ("RefCell", 1),
    ("Result", 2),
    ("Vec", 1),
    ("VecDeque", 1),
];

/// The type without the parentheses, or a macro's invisible group, around it.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(parenthesized) => bare(&parenthesized.elem),
        _ => ty,
    }
}

/// The path of a type that is not a projection.
pub fn path_of(ty: &Type) -> Option<&Path> {
    match bare(ty) {
        Type::Path(named) if named.qself.is_none() => Some(&named.path),
        _ => None,
    }
}

pub fn is_named(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

pub fn arguments(path: &Path) -> Vec<&GenericArgument> {
    match path.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(list)) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

pub fn has_type_argument(ty: &Type) -> bool {
    path_of(ty).is_some_and(|path| arguments(path).iter().any(|argument| matches!(argument, GenericArgument::Type(_))))
}

/// The `T` of a `Cow<'a, T>`.
pub fn cow_content(path: &Path) -> Option<&Type> {
    match arguments(path)[..] {
        [GenericArgument::Lifetime(_), GenericArgument::Type(content)] if is_named(path, "Cow") => Some(content),
        _ => None,
    }
}

/// The parts of a type that are sure to be decoded. The arguments of an unknown type may be only markers.
pub fn decoded_parts(ty: &Type) -> Vec<&Type> {
    match bare(ty) {
        Type::Array(array) => decoded_parts(&array.elem),
        Type::Slice(slice) => decoded_parts(&slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter().flat_map(decoded_parts).collect(),
        other => path_of(other).and_then(contents).unwrap_or_else(|| vec![other]),
    }
}

fn contents(path: &Path) -> Option<Vec<&Type>> {
    let (_, count) = CONTAINERS.iter().find(|(name, _)| is_named(path, name))?;
    let types = arguments(path).into_iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    Some(types.take(*count).flat_map(decoded_parts).collect())
}

/// Whether some type in it, other than a `Cow`, has `'static` as an argument.
pub fn has_static_argument(ty: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_path(&mut self, path: &Path) {
            let is_static = |argument: &_| matches!(argument, GenericArgument::Lifetime(it) if it.ident == "static");
            self.0 |= cow_content(path).is_none() && arguments(path).into_iter().any(is_static);
            visit::visit_path(self, path);
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// The names in some tokens.
#[derive(Default)]
pub struct Names {
    idents: Vec<Ident>,
    lifetimes: Vec<Ident>,
    /// A macro may expand to any name.
    pub has_macro: bool,
}

impl Names {
    pub fn within(tokens: impl ToTokens) -> Self {
        let mut names = Self::default();
        names.gather(tokens.into_token_stream());
        names
    }

    fn gather(&mut self, tokens: TokenStream) {
        let mut follows_tick = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.gather(group.stream()),
                TokenTree::Ident(ident) if follows_tick => self.lifetimes.push(ident.clone()),
                TokenTree::Ident(ident) => self.idents.push(ident.clone()),
                TokenTree::Punct(mark) => self.has_macro |= mark.as_char() == '!',
                TokenTree::Literal(_) => {}
            }
            follows_tick = is_tick(&token);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.idents.iter().any(|ident| ident == name)
    }

    pub fn has_lifetime(&self, name: &str) -> bool {
        self.lifetimes.iter().any(|ident| ident == name)
    }

    pub fn has_lifetime_of(&self, generics: &Generics) -> bool {
        generics.lifetimes().any(|parameter| self.lifetimes.contains(&parameter.lifetime.ident))
    }

    pub fn has_type_of(&self, generics: &Generics) -> bool {
        generics.type_params().any(|parameter| self.idents.contains(&parameter.ident))
    }

    pub fn has_const_of(&self, generics: &Generics) -> bool {
        generics.const_params().any(|parameter| self.idents.contains(&parameter.ident))
    }
}

fn is_tick(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == '\'')
}

/// The tokens as they read outside an impl: `Self` spelled out as `owner`, and `'static` for its lifetimes.
pub fn outside_impl(tokens: TokenStream, owner: &TokenStream, generics: &Generics) -> TokenStream {
    let is_parameter = |ident: &Ident| generics.lifetimes().any(|parameter| parameter.lifetime.ident == *ident);
    let mut follows_tick = false;
    let mut output = TokenStream::new();
    for token in tokens {
        match &token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), outside_impl(group.stream(), owner, generics)).to_tokens(&mut output);
            }
            TokenTree::Ident(ident) if follows_tick && is_parameter(ident) => {
                Ident::new("static", ident.span()).to_tokens(&mut output);
            }
            TokenTree::Ident(ident) if ident == "Self" => owner.to_tokens(&mut output),
            _ => token.to_tokens(&mut output),
        }
        follows_tick = is_tick(&token);
    }
    output
}

/// The type of that name, with `'static` for each of its lifetimes.
pub fn with_static_lifetimes(name: &Ident, generics: &Generics) -> TokenStream {
    let statics = generics.lifetimes().map(|_| Lifetime::new("'static", Span::call_site()));
    quote!(#name::<#(#statics),*>)
}

/// The tokens as a person would write them, for a message.
pub fn text(tokens: impl ToTokens) -> String {
    let spaced = tokens.into_token_stream().to_string().replace('\n', " ");
    let tight = [(" <", "<"), ("< ", "<"), (" >", ">"), (" ::", "::"), (":: ", "::"), ("& ", "&"), (" ,", ",")];
    tight.iter().fold(spaced, |text, (loose, tight)| text.replace(loose, tight))
}
