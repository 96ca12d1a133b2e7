"""A value that may be a secret, and the words that name a credential."""

from enum import Enum, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from skillfolio.text.search import compiled


class SecretKind(StrEnum):
    """What gives a secret away, the strongest evidence first."""

    PRIVATE_KEY = "private-key"
    VENDOR_KEY = "vendor-key"
    URL = "url"
    HEADER = "header"
    ASSIGNMENT = "assignment"


class Label(Enum):
    """What the words before a value call it."""

    # The value's own format is the evidence.
    NONE = auto()
    PASSWORD = auto()
    API_KEY = auto()
    TOKEN = auto()
    # A name that identifiers have too, such as `key` or a vendor's name.
    AMBIGUOUS = auto()


class SecretCandidate(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    label: Label = Label.NONE
    vendor: str = ""
    # In a program, a value without quotes is the name of a variable.
    quoted: bool = True
    # It is masked and never reported: its rule is too broad, or allows this value.
    mask_only: bool = False


def _any_of(words: str) -> str:
    """Return a pattern for words that commas separate. A search of bytes folds the case of ASCII letters only."""
    listed = [word.strip() for word in words.split(",")]
    forms = {form for word in listed if not word.isascii() for form in (word.capitalize(), word.upper())}
    return "|".join(word.replace(" ", "[ _-]?") for word in sorted({*listed, *forms}))


_PASSWORD = _any_of(
    """password, passwd, passphrase, passcode, pwd, secret, passwort, kennwort, mot de passe, contraseña, contrasena,
    senha, palavra passe, wachtwoord, lösenord, passord, adgangskode, salasana, hasło, haslo, heslo, jelszó, parola,
    şifre, kata sandi, mật khẩu, пароль, парола, κωδικός, סיסמה, كلمة المرور, كلمة السر, رمز عبور, पासवर्ड, รหัสผ่าน,
    密码, 密碼, 口令, パスワード, 暗証番号, 비밀번호, 패스워드, 암호"""
)
_API_KEY = r"(?:api|access|private|account|auth|app|subscription)[ _-]?key"
_TOKEN = r"token|credentials?|(?-i:_KEY)|" + _any_of(
    """schlüssel, clé, clé api, clé d'api, clé secrète, jeton, clave, clave api, clave de api, chave, chave api,
    chave de api, chiave, chiave api, sleutel, klucz, anahtarı, ключ, ключ api, токен, секрет, 密钥, 密鑰, 秘钥, 金鑰,
    令牌, 凭证, apiキー, api キー, アクセスキー, 秘密鍵, トークン, シークレット, api 키, 비밀 키, 토큰"""
)
_SUFFIX = r"(?:[ _-]?(?:key|id|value|base))*"
_SHORT_PASSWORD = r"(?-i:_PASS)|\bpass"

ANY_LABEL = f"(?i:(?:{_PASSWORD}|{_SHORT_PASSWORD}|{_API_KEY}|{_TOKEN}){_SUFFIX})"
# Names that mean a credential only as a parameter of a URL.
QUERY_LABEL = r"(?i:key|sig|signature|hmac|auth|authorization|jwt|code|appid|sid|session(?:_?id)?|ticket|sas|pw)"


@lru_cache(maxsize=512)
def label_of(name: bytes) -> Label:
    """Return what a name that `ANY_LABEL` matches calls its value."""
    patterns = {
        Label.PASSWORD: f"(?i:(?:{_PASSWORD}|(?-i:_PASS))(?:[ _-]?(?:key|value|base))*)",
        Label.API_KEY: f"(?i:{_API_KEY}{_SUFFIX})",
    }
    found = (label for label, pattern in patterns.items() if compiled(pattern.encode()).fullmatch(name))
    return next(found, Label.TOKEN)
